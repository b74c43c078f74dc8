"""What `kernelscope-worker --python=PATH` runs, as: start.py LIBTORCH_FOLDER STREAM.

Any Python may be asked to run it, so it imports nothing of the package until it has chosen which copy fits.
"""

import importlib.util
import os
import shlex
import sys


def _folder_of(package: str) -> str:
    spec = importlib.util.find_spec(package)
    return os.path.dirname(spec.origin) if spec and spec.origin else ""


def _has_libtorch(root: str) -> bool:
    own, wanted = (os.path.join(folder, "lib", "libc10.so") for folder in (_folder_of("torch"), root))
    return os.path.realpath(own) == os.path.realpath(wanted)


def main() -> int:
    libtorch, stream = sys.argv[1:]
    del sys.argv[1:]
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    sys.path[:] = [
        place for place in sys.path if os.path.realpath(place) != os.path.dirname(os.path.realpath(__file__))
    ]
    pip = shlex.quote(sys.executable) + " -m pip install"
    if not _folder_of("torch"):
        sys.exit(
            f"{sys.executable} has no PyTorch. In KernelScope's source folder, run:\n"
            f"  {pip} torch scikit-build-core && {pip} --no-build-isolation ."
        )
    if _has_libtorch(libtorch):
        if os.path.realpath(_folder_of("kernelscope")) != os.path.realpath(package):
            sys.path.insert(0, os.path.dirname(package))
    elif not _folder_of("kernelscope"):
        sys.exit(
            f"{sys.executable} lacks the package kernelscope, which must be built against its own PyTorch. "
            f"In KernelScope's source folder, run:\n  {pip} scikit-build-core && {pip} --no-build-isolation ."
        )
    try:
        from kernelscope._worker.bridge import load_library, serve
        from kernelscope._worker.host import Host

        load_library()
    except (ImportError, OSError) as error:
        sys.exit(f"{sys.executable} cannot load KernelScope's worker: {error}")
    return serve(Host(owns_process=True), stream)


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    sys.stderr.flush()
    # A kernel may have left a thread that would keep the process alive. Profilers still need C's exit
    # handlers.
    import ctypes

    ctypes.CDLL(None).exit(status)
