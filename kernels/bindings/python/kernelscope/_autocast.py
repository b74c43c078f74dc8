"""An input that accepts 16-bit floats is cast to the autocast dtype, and any other to float32.

Grouping and interpolation keep their features' dtype instead, since those may be coordinates. So does
`corr_lookup`, which would otherwise copy its whole volume in every iteration.
"""

from typing import Any

import torch

from ._library import library, named_arguments, ops
from ._specs import SPECS, Spec


def _register(spec: Spec, device: str) -> None:
    op = getattr(ops, spec.name).default
    features = {port.name for port in spec.inputs if port.accepts_half}
    key = f"Autocast{device.upper()}"
    excluded = torch._C.DispatchKeySet(getattr(torch._C.DispatchKey, key))

    def cast(name: str, value: Any) -> Any:
        if (
            not isinstance(value, torch.Tensor)
            or not value.is_floating_point()
            or value.dtype == torch.float64
        ):
            return value
        if name not in features:
            return value.float()
        return value if spec.keeps_dtype else value.to(torch.get_autocast_dtype(device))

    def call(*args: Any, **kwargs: Any) -> Any:
        with torch._C._ExcludeDispatchKeyGuard(excluded):
            return op(*(cast(name, value) for name, value in named_arguments(op, args, kwargs).items()))

    library.impl(op, call, key)


for _spec in SPECS.values():
    if _spec.backward_of is None and not _spec.is_packed:
        for _device in ("cpu", "cuda"):
            _register(_spec, _device)
