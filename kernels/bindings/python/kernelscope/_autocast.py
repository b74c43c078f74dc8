"""An input that accepts 16-bit floats is cast to the autocast dtype, and any other to float32."""

from typing import Any

import torch

from ._library import library, named_arguments, ops
from ._specs import SPECS


def _register(op: Any, lowered: set[str], device: str) -> None:
    key = f"Autocast{device.upper()}"
    excluded = torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, key))

    def cast(name: str, value: Any) -> Any:
        if (
            not isinstance(value, torch.Tensor)
            or not value.is_floating_point()
            or value.dtype == torch.float64
        ):
            return value
        return value.to(torch.get_autocast_dtype(device) if name in lowered else torch.float32)

    def call(*args: Any, **kwargs: Any) -> Any:
        with torch._C._ExcludeDispatchKeyGuard(excluded):
            return op(*(cast(name, value) for name, value in named_arguments(op, args, kwargs).items()))

    library.impl(op, call, key)


for _spec in SPECS.values():
    if _spec.backward_of is None:
        _lowered = {port.name for port in _spec.inputs if port.accepts_half}
        for _device in ("cpu", "cuda"):
            _register(getattr(ops, _spec.name).default, _lowered, _device)
