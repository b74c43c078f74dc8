"""Loads the worker's library, and passes its calls to a Host. profiling/worker/python/interpreter.h is the
other side."""

import ctypes
import functools
import json
import sys
from typing import Any

import torch

from .. import _installation
from .._library import ROOT
from .errors import describe
from .host import Host

_Ask = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p)
_Call = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)
_Release = ctypes.CFUNCTYPE(None, ctypes.c_int64)


class _Callbacks(ctypes.Structure):
    _fields_ = [("ask", _Ask), ("call", _Call), ("release", _Release)]


@functools.cache
def load_library() -> ctypes.CDLL:
    """Raises ImportError, with the command that mends it."""
    if why := _installation.why_unfit(torch.__version__):
        raise ImportError(why)
    try:
        return ctypes.CDLL(str(ROOT / "lib" / "libkernelscope_worker.so"))
    except OSError as error:
        raise ImportError(
            f"{sys.executable} cannot load KernelScope's worker ({error}); {_installation.how_to_rebuild()}"
        ) from None


def serve(host: Host, stream: str) -> int:
    """Answers a supervisor until it hangs up. `stream` is `--fd=N` or `--stdio`."""
    reply = ctypes.create_string_buffer(b"")

    def held(value: Any) -> int:
        nonlocal reply
        reply = ctypes.create_string_buffer(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        return ctypes.addressof(reply)

    def ask(text: bytes) -> int:
        question = json.loads(text)
        try:
            return held({"answer": getattr(host, question["method"])(**question["arguments"])})
        except BaseException as error:
            return held(
                {"error": describe(error, "input" if question["method"].startswith("load") else "error")}
            )

    def call(function: int, stream: int | None, results: int) -> int | None:
        try:
            host.call(function, stream, results)
        except BaseException as error:
            return held(describe(error, "error"))
        return None

    callbacks = _Callbacks(_Ask(ask), _Call(call), _Release(host.release))
    words = (ctypes.c_char_p * 2)(b"kernelscope-worker", stream.encode())
    return int(load_library().kernelscopeServe(len(words), words, ctypes.byref(callbacks)))
