"""Runs a reference in float64 throughout, even where it names float32 or has float32 constants."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils._pytree import tree_map

from .dispatch import DispatchMode


def _widened(value: Any) -> Any:
    if isinstance(value, torch.Tensor) and value.dtype is torch.float32:
        return value.double()
    return torch.float64 if value is torch.float32 else value


class _Float64(DispatchMode):
    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if op is torch.ops.aten.view.dtype:
            raise TypeError("it reads the bits of a number")
        # A view must stay a view, so it is its reader that widens it.
        if (op.is_view or torch.Tag.inplace_view in op.tags) and op is not torch.ops.aten.to.dtype:
            return op(*args, **(kwargs or {}))
        wide_args, wide_kwargs = tree_map(_widened, (args, kwargs or {}))
        result = op(*wide_args, **wide_kwargs)
        # What the op has written to a widened copy belongs in the tensor itself.
        for at, argument in enumerate(op._schema.arguments if op._schema.is_mutable else ()):
            if argument.alias_info is None or not argument.alias_info.is_write:
                continue
            own, wide = (
                (args[at], wide_args[at])
                if at < len(args)
                else ((kwargs or {}).get(argument.name), wide_kwargs.get(argument.name))
            )
            if isinstance(own, torch.Tensor) and own is not wide:
                own.copy_(wide)
                result = own if result is wide else result
        return result


@contextlib.contextmanager
def everywhere() -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        with _Float64():
            yield
    finally:
        torch.set_default_dtype(before)


def placed(function: Any, device: torch.device, in_float64: bool) -> Any:
    """A copy of a module, on the device. Any other function is returned as it is."""
    if not isinstance(function, torch.nn.Module):
        return function
    module = copy.deepcopy(function).to(device)
    return module.double() if in_float64 else module
