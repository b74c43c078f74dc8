"""Autocast gives its type to the dense ops' features. Coordinates, weights and the point ops stay float32."""

from typing import Any

import torch

from ._library import library, named_arguments, ops

LOWERED: dict[str, tuple[str, ...]] = {
    "fps": (),
    "ball_query": (),
    "knn": (),
    "group_points": (),
    "three_interpolate": (),
    "downsample": (),
    "ms_deform_attn": ("value",),
    "correlation": ("left", "right"),
    "bev_pool": ("depth", "features"),
    "bias_act": ("x", "bias"),
}


def _register(op: Any, lowered: tuple[str, ...], device: str) -> None:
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


for _name, _lowered in LOWERED.items():
    for _device in ("cpu", "cuda"):
        _register(getattr(ops, _name).default, _lowered, _device)
