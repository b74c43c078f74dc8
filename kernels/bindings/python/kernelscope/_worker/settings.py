"""PyTorch's global settings. Those that a file changes hold for its own calls alone."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch

Settings = dict[str, Any]
_Access = tuple[Callable[[], Any], Callable[[Any], Any]]


def _attribute(path: str) -> _Access:
    *parents, name = path.split(".")
    owner = functools.reduce(getattr, parents, torch)
    return functools.partial(getattr, owner, name), functools.partial(setattr, owner, name)


def _set_default_device(device: torch.device) -> None:
    torch.set_default_device(None if device.type == "cpu" else device)


# Setting one of the first two also sets some of the `fp32_precision`s, so the order matters.
_ACCESS: dict[str, _Access] = {
    "float32_matmul_precision": (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision),
    **{
        path: _attribute("backends." + path)
        for path in (
            "cudnn.allow_tf32",
            "fp32_precision",
            "cudnn.fp32_precision",
            "cuda.matmul.fp32_precision",
            "cudnn.conv.fp32_precision",
            "cudnn.rnn.fp32_precision",
            "mkldnn.matmul.fp32_precision",
            "mkldnn.conv.fp32_precision",
            "cuda.matmul.allow_fp16_accumulation",
            "cudnn.enabled",
            "cudnn.benchmark",
            "cudnn.deterministic",
            "mkldnn.enabled",
        )
    },
    **{
        f"autocast.{kind}": (
            functools.partial(torch.is_autocast_enabled, kind),
            functools.partial(torch.set_autocast_enabled, kind),
        )
        for kind in ("cpu", "cuda")
    },
    "default_dtype": (torch.get_default_dtype, torch.set_default_dtype),
    "default_device": (torch.get_default_device, _set_default_device),
    "threads": (torch.get_num_threads, torch.set_num_threads),
    "deterministic": (torch.are_deterministic_algorithms_enabled, torch.use_deterministic_algorithms),
}


def _read(name: str) -> Any:
    try:
        return _ACCESS[name][0]()
    except RuntimeError:
        return None  # PyTorch refuses the older TF32 flags once the newer ones disagree with them


def current() -> Settings:
    return {name: _read(name) for name in _ACCESS}


def apply(settings: Settings) -> None:
    for name, (_, write) in _ACCESS.items():
        if settings.get(name) is not None:
            write(settings[name])


@contextlib.contextmanager
def own(settings: Settings) -> Iterator[None]:
    """Runs the body under `settings`, adds to them what it changes, and then puts everything back."""
    before = current()
    apply(settings)
    try:
        yield
    finally:
        changed = {name: value for name, value in current().items() if value != before[name]}
        settings.update(changed)
        apply({name: before[name] for name in changed})


def lowers_precision(settings: Settings) -> bool:
    """Whether they let a float32 matrix product use TF32 or 16 bits."""
    return any(
        settings.get(name) in ("tf32", "bf16", True)
        for name in (
            "cuda.matmul.fp32_precision",
            "mkldnn.matmul.fp32_precision",
            "autocast.cpu",
            "autocast.cuda",
        )
    )
