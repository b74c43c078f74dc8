"""Turns an exception into the worker's error, with the user's own file and line."""

import linecache
import os
import sys
import sysconfig
import traceback

import torch

_MAX_MESSAGE = 3000
_NOT_THE_USERS = (
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    os.path.dirname(os.path.dirname(__file__)),
    "<frozen",
    "<string>",
    "<eval_with_key>",
)


class WorkerError(Exception):
    """One whose message is complete. `kind` is one of those in interpreter.cpp, or the name of a fault."""

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def is_users(path: str) -> bool:
    return (
        not path.startswith(_NOT_THE_USERS)
        and "/site-packages/" not in path
        and "/torchinductor_" not in path
    )


def _frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [frame for frame in traceback.extract_tb(error.__traceback__) if is_users(frame.filename)]


def _triton_place(error: BaseException, paths: list[str]) -> tuple[str, int] | None:
    """Triton's compiler counts lines from the `def` of its kernel, and names no file."""
    source, node = getattr(error, "src", None), getattr(error, "node", None)
    if not isinstance(source, str) or not hasattr(node, "lineno"):
        return None
    wanted = [line.strip() for line in source.splitlines()]
    for path in paths:
        lines = [line.strip() for line in linecache.getlines(path)]
        for start in range(len(lines)):
            if lines[start : start + len(wanted)] == wanted:
                return path, start + node.lineno  # type: ignore[union-attr]
    return None


def _chain(error: BaseException) -> list[BaseException]:
    return [error, *(_chain(error.__cause__) if error.__cause__ else [])]


def _shortened(message: str) -> str:
    if len(message) <= _MAX_MESSAGE:
        return message
    # A compiler's output has its commands first.
    errors = [line for line in message.splitlines()[1:] if "error" in line]
    return (
        "\n".join([message.splitlines()[0][:200], *errors])[:_MAX_MESSAGE]
        if errors
        else message[:_MAX_MESSAGE]
    )


def locate(error: BaseException) -> str:
    """Such as "/code/mine.py:12: ValueError: too wide", and then that line."""
    frames = _frames(error)
    place = (frames[-1].filename, frames[-1].lineno or 0) if frames else None
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename and is_users(error.filename):
        place, message = (error.filename, error.lineno or 0), error.msg
    paths = [frame.filename for frame in reversed(frames)] + [
        path for path in linecache.cache if is_users(path)
    ]
    for each in _chain(error):
        if in_kernel := _triton_place(each, paths):
            place = in_kernel
            message = getattr(each, "error_message", None) or str(each.__cause__ or "")
    if isinstance(error, ModuleNotFoundError) and error.name:
        message += f"; install it into {sys.executable}, or choose another environment with --python"
    text = ": ".join(filter(None, [type(error).__name__, _shortened(message.strip())]))
    if place is None:
        return text
    return f"{place[0]}:{place[1]}: {text}\n    {linecache.getline(*place).strip()}"


def describe(error: BaseException, usual_kind: str) -> dict[str, str]:
    if isinstance(error, WorkerError):
        return {"kind": error.kind, "message": str(error)}
    frames = _frames(error)
    if len(frames) > 1:
        print("The calls that led there:", "".join(traceback.format_list(frames)), sep="\n", file=sys.stderr)
    kinds: dict[type[BaseException], str] = {KeyboardInterrupt: "interrupt"}
    if usual_kind != "input":
        kinds |= {NotImplementedError: "unsupported", torch.OutOfMemoryError: "memory", MemoryError: "memory"}
        # Only the user's own asserts are preconditions, and not those inside a library.
        if frames and traceback.extract_tb(error.__traceback__)[-1] == frames[-1]:
            kinds[AssertionError] = "precondition"
    kind = next((name for base, name in kinds.items() if isinstance(error, base)), usual_kind)
    message = locate(error)
    if kind in ("unsupported", "precondition"):
        # The reasons for declining are listed inside a sentence.
        place, _, line = message.partition("\n")
        message = place if str(error) or not line else f"{place}: {line.strip()}"
    return {"kind": kind, "message": message}
