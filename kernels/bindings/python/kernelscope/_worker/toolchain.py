"""Prepares a worker's process for the compilers that Triton, torch.compile and load_inline start."""

import fcntl
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
import torch.utils.file_baton

from . import triton_interpreter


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


def prepare(cxx: str, nvcc: str, cuda_root: str, sanitized: bool) -> None:
    """The environment need not have been activated. What the user has set stays."""
    environment = os.environ
    folders = [environment.get("PATH", os.defpath), os.path.dirname(sys.executable), os.path.dirname(nvcc)]
    environment["PATH"] = os.pathsep.join(filter(None, folders))
    if cxx:
        environment.setdefault("CXX", cxx)
        if cxx.endswith("g++") and shutil.which(cxx[:-3] + "gcc"):
            environment.setdefault("CC", cxx[:-3] + "gcc")
    if nvcc and "CUDA_HOME" not in environment and "CUDA_PATH" not in environment:
        environment["CUDA_HOME"] = str(Path(nvcc).parent.parent)
        # conda keeps CUDA's headers apart from the others.
        environment.setdefault("CUDA_INC_PATH", os.path.join(cuda_root, "include"))
    if torch.cuda.device_count() == 0:
        environment.setdefault(
            "TORCH_CUDA_ARCH_LIST", "7.5"
        )  # so that the compiler's errors show without a GPU
    # The workers that time, trace and profile a kernel must all use the same configuration.
    environment.setdefault("TRITON_CACHE_AUTOTUNING", "1")
    if environment.get("TRITON_INTERPRET") == "1":
        triton_interpreter.correct()
    if sanitized:
        environment["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1"
    setattr(torch.utils.file_baton, "FileBaton", _BuildLock)  # noqa: B010
    # A stale .pyc could hide a save, and the user's folder should stay as it is.
    sys.dont_write_bytecode = True
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]
