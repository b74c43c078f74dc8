"""Prepares a worker's process for the compilers that Triton, torch.compile and load_inline start."""

import fcntl
import importlib.util
import os
import platform
import shutil
import sys
import sysconfig
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

import torch
import torch.utils.file_baton

from . import triton_interpreter
from .errors import is_users


class _BuildLock:
    """PyTorch locks an extension's build folder by creating a file. If the worker is stopped during a
    build, that file stays, and every later build waits for ever. The kernel releases this lock instead."""

    def __init__(self, path: str, *args: Any, **kwargs: Any) -> None:
        self._path = path + ".flock"

    def try_acquire(self) -> bool:
        self._descriptor = os.open(self._path, os.O_CREAT | os.O_RDWR, 0o666)
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        return True

    def release(self) -> None:
        os.close(self._descriptor)


def _find_compilers(cxx: str, nvcc: str, cuda_root: str) -> None:
    environment = os.environ
    folders = [environment.get("PATH", os.defpath), os.path.dirname(sys.executable), os.path.dirname(nvcc)]
    environment["PATH"] = os.pathsep.join(filter(None, folders))
    if cxx:
        environment.setdefault("CXX", cxx)
        if cxx.endswith("g++") and shutil.which(cxx[:-3] + "gcc"):
            environment.setdefault("CC", cxx[:-3] + "gcc")
    if nvcc and "CUDA_HOME" not in environment and "CUDA_PATH" not in environment:
        environment["CUDA_HOME"] = str(Path(nvcc).parent.parent)
    if cuda_root and environment.get("CUDA_HOME") == str(Path(nvcc).parent.parent):
        # conda keeps CUDA's headers apart from the others.
        environment.setdefault("CUDA_INC_PATH", os.path.join(cuda_root, "include"))


def _cache_only_libraries() -> None:
    """A stale .pyc could hide a save, and the user's folder should stay as it is. Libraries need theirs: uv
    installs none, and every worker would then spend many seconds on compiling PyTorch's."""
    usual = SourceFileLoader.set_data

    def set_data(loader: SourceFileLoader, *args: Any, **kwargs: Any) -> None:
        if not is_users(loader.path):
            usual(loader, *args, **kwargs)

    setattr(SourceFileLoader, "set_data", set_data)  # noqa: B010


def prepare(cxx: str, nvcc: str, cuda_root: str, sanitized: bool) -> None:
    """The environment need not have been activated. What the user has set stays."""
    _find_compilers(cxx, nvcc, cuda_root)
    environment = os.environ
    if torch.cuda.device_count() == 0:
        # The compiler's errors then show without a GPU.
        environment.setdefault("TORCH_CUDA_ARCH_LIST", "7.5")
    # The workers that time, trace and profile a kernel must all use the same configuration.
    environment.setdefault("TRITON_CACHE_AUTOTUNING", "1")
    if environment.get("TRITON_INTERPRET") == "1":
        triton_interpreter.correct()
    if sanitized:
        environment["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1"
    setattr(torch.utils.file_baton, "FileBaton", _BuildLock)  # noqa: B010
    _cache_only_libraries()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]


def describe(cxx: str) -> dict[str, str]:
    """What `kernelscope doctor` reports. A value is blank if that part is missing."""
    _find_compilers(cxx, "", "")
    compilers = [os.environ["CC"]] if "CC" in os.environ else ["gcc", "clang"]
    # Debian's default scheme names a folder in /usr/local, where the headers are not.
    header = Path(sysconfig.get_path("include", "posix_prefix"), "Python.h")
    return {
        "executable": sys.executable,
        "python": platform.python_version(),
        "torch": torch.__version__,
        "triton": importlib.import_module("triton").__version__ if importlib.util.find_spec("triton") else "",
        "cc": next(filter(None, map(shutil.which, compilers)), ""),
        "headers": str(header) if header.exists() else "",
    }
