"""Says in one line why a copy of the package cannot run the worker: the cause, a semicolon, and the fix.

It is also run by its path, in a Python that may have neither PyTorch nor this package, so it imports neither.
"""

import importlib.util
import os
import runpy
import shlex
import shutil
import sys
import sysconfig
from typing import Any

OWN_FOLDER = os.path.dirname(os.path.abspath(__file__))


def build_of(package: str) -> dict[str, Any]:
    return runpy.run_path(os.path.join(package, "_build.py"))


def _pip_install(*installs: list[str]) -> str:
    """The commands that install each list of arguments, into this Python if it allows that."""
    python, first, last = shlex.quote(sys.executable), [], ""
    pip = f"{python} -m pip install"
    is_managed = os.path.exists(os.path.join(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED"))
    if is_managed and sys.prefix == sys.base_prefix:
        first = [f"{python} -m venv --system-site-packages ~/kernelscope-env"]
        pip, last = "~/kernelscope-env/bin/pip install", ", and then use --python ~/kernelscope-env"
    elif not importlib.util.find_spec("pip"):
        if shutil.which("uv"):
            pip = f"uv pip install --python {python}"
        else:
            first = [f"{python} -m ensurepip"]
    commands = first + [f"{pip} {shlex.join(arguments)}" for arguments in installs if arguments]
    return f"run `{' && '.join(commands)}`{last}"


def how_to_add(package: str) -> str:
    return _pip_install([package])


def how_to_install(*first: str) -> str:
    """Builds this copy's source in this Python, after installing the packages `first`."""
    tools = [] if importlib.util.find_spec("scikit_build_core") else ["scikit-build-core", "cmake", "ninja"]
    source = build_of(OWN_FOLDER)["SOURCE"]
    is_there = bool(source) and os.path.exists(os.path.join(source, "pyproject.toml"))
    command = _pip_install([*first, *tools], ["--no-build-isolation", source if is_there else "."])
    return command if is_there else f"in KernelScope's source folder, {command}"


def how_to_rebuild(package: str = OWN_FOLDER) -> str:
    return how_to_install() if build_of(package)["IS_WHEEL"] else "configure and build KernelScope again"


def why_no_workbench(package: str = OWN_FOLDER) -> str:
    build = build_of(package)
    cause = f"the package kernelscope of {sys.executable} has only the ops"
    if not build["MISSING"]:
        return f"{cause}, since it was built with KERNELSCOPE_PROGRAMS=OFF; {how_to_rebuild(package)}"
    reason = f"its build did not find {build['MISSING']}"
    if not build["SOURCE"]:
        reason = "it is a binary wheel, and g++ and nvcc must build the rest against your own PyTorch"
    return (
        f"{cause}, since {reason}; "
        f"run `sudo apt install {build['MISSING_APT']}` or "
        f"`conda install -c conda-forge {build['MISSING_CONDA']}`, and then {how_to_rebuild(package)}"
    )


def why_unfit(torch_version: str, package: str = OWN_FOLDER) -> str:
    """Blank if the worker in the folder `package` can serve this copy's programs, with that PyTorch."""
    build, version = build_of(package), build_of(OWN_FOLDER)["VERSION"]
    if build["VERSION"] != version:
        return (
            f"{sys.executable} has KernelScope {build['VERSION']}, and this program is {version}; "
            + how_to_install()
        )
    if not os.path.exists(os.path.join(package, "_installation.py")):
        return f"{sys.executable} has an earlier build of the package kernelscope; {how_to_install()}"
    if not os.path.exists(os.path.join(package, "lib", "libkernelscope_worker.so")):
        return why_no_workbench(package)
    if torch_version.split(".")[:2] != build["TORCH_VERSION"].split(".")[:2]:
        return (
            f"{sys.executable} has PyTorch {torch_version}, and its KernelScope was built against "
            f"{build['TORCH_VERSION']}; {how_to_rebuild(package)}"
        )
    return ""
