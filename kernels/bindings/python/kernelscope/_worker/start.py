"""What `kernelscope-worker --python=PATH` runs, as: start.py LIBTORCH_FOLDER own|chosen STREAM.

`own` is the Python that came with the program. In the place of a stream, `--describe=CXX` prints what
`kernelscope doctor` reports. Any Python may be asked to run this, so it imports nothing of the package
until it has chosen which copy fits.
"""

import importlib.util
import os
import runpy
import sys
from types import SimpleNamespace
from typing import NoReturn

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_installation = SimpleNamespace(**runpy.run_path(os.path.join(_PACKAGE, "_installation.py")))


def _refuse(why: str) -> NoReturn:
    """The supervisor shows this line alone."""
    print("kernelscope:", " ".join(why.splitlines()), file=sys.stderr)
    sys.exit(3)


def _folder_of(package: str) -> str:
    spec = importlib.util.find_spec(package)
    return os.path.dirname(spec.origin) if spec and spec.origin else ""


def _has_libtorch(torch_folder: str, root: str) -> bool:
    own, wanted = (os.path.join(folder, "lib", "libc10.so") for folder in (torch_folder, root))
    return bool(torch_folder) and os.path.realpath(own) == os.path.realpath(wanted)


def _put_other_pytorches_last(libtorch: str) -> None:
    """The rest of PYTHONPATH keeps its place, since it may hold what the user's kernels import."""

    def has_another(place: str) -> bool:
        folder = os.path.join(place, "torch")
        return os.path.exists(os.path.join(folder, "__init__.py")) and not _has_libtorch(folder, libtorch)

    sys.path.sort(key=has_another)


def _torch_version() -> str:
    if not _folder_of("torch"):
        _refuse(f"{sys.executable} has no PyTorch; {_installation.how_to_install('torch')}")
    try:
        import torch

        version = str(torch.__version__)
        release = tuple(int(number) for number in version.split(".")[:2])
    except Exception as error:
        _refuse(f"{sys.executable} cannot import torch ({error}); install PyTorch there again")
    if release < (2, 10):
        _refuse(
            f"{sys.executable} has PyTorch {version}, and KernelScope needs 2.10 or later; "
            + _installation.how_to_install("torch>=2.10")
        )
    return version


def _choose_package(libtorch: str, is_own: bool) -> str:
    """Ours if it was built against this Python's PyTorch, and otherwise the one that is installed there."""
    installed = _folder_of("kernelscope")
    if is_own or _has_libtorch(_folder_of("torch"), libtorch):
        if os.path.realpath(installed) != os.path.realpath(_PACKAGE):
            sys.path.insert(0, os.path.dirname(_PACKAGE))
        return _PACKAGE
    if not os.path.exists(os.path.join(installed, "_build.py")) or not installed:
        _refuse(
            f"{sys.executable} lacks the package kernelscope, which must be built against its own PyTorch; "
            + _installation.how_to_install()
        )
    return installed


def main() -> int:
    libtorch, whose, stream = sys.argv[1:]
    del sys.argv[1:]
    sys.path[:] = [
        place for place in sys.path if os.path.realpath(place) != os.path.dirname(os.path.realpath(__file__))
    ]
    if whose == "own":
        _put_other_pytorches_last(libtorch)
    if why := _installation.why_unfit(_torch_version(), _choose_package(libtorch, whose == "own")):
        _refuse(why)
    for needed in ("numpy", "safetensors"):
        if not _folder_of(needed):
            _refuse(f"{sys.executable} lacks the package {needed}; {_installation.how_to_add(needed)}")
    try:
        from kernelscope._worker import bridge, toolchain
        from kernelscope._worker.host import Host
    except Exception as error:
        _refuse(f"{sys.executable} cannot import kernelscope ({error}); {_installation.how_to_install()}")
    try:
        bridge.load_library()
    except ImportError as error:
        _refuse(str(error))
    if stream.startswith("--describe="):
        for name, value in toolchain.describe(stream.partition("=")[2]).items():
            print(f"{name}={value}")
        return 0
    return bridge.serve(Host(owns_process=True), stream)


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    sys.stderr.flush()
    # A kernel may have left a thread that would keep the process alive. Profilers still need C's exit
    # handlers.
    import ctypes

    ctypes.CDLL(None).exit(status)
