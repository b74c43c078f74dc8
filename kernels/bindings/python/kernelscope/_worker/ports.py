"""The ports of a problem, with the names of their axes, as trial runs show them."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from .errors import WorkerError
from .problem import Params
from .tensors import DTYPES, name_of
from .trials import Shapes, Trials


@dataclass
class Axis:
    length: int  #: at the small sizes
    sizes: list[str]  #: that it grows with
    is_size: bool  #: it equals the one of those

    def __str__(self) -> str:
        return (
            self.sizes[0]
            if self.is_size
            else f"f({' '.join(self.sizes)})"
            if self.sizes
            else str(self.length)
        )


@dataclass
class Port:
    name: str
    axes: list[Axis]
    dtype: torch.dtype
    #: The axes in the order of their strides. The worker's array has that order, so channels_last stays so.
    order: tuple[int, ...]

    def carrier(self) -> torch.dtype:
        """The dtype of the worker's array that holds its bits."""
        if name_of(self.dtype) in DTYPES:
            return self.dtype
        if self.dtype.itemsize > 2:
            raise WorkerError(
                "input", f"the input '{self.name}' is {name_of(self.dtype)}, which is not supported"
            )
        return torch.uint8 if self.dtype.itemsize == 1 else torch.uint16

    def stored(self, tensor: torch.Tensor) -> torch.Tensor:
        return torch.atleast_1d(tensor.permute(self.order)).contiguous().view(self.carrier())

    def restored(self, tensor: torch.Tensor) -> torch.Tensor:
        if self.carrier() != self.dtype:
            tensor = tensor.view(self.dtype)
        if self.order == tuple(range(tensor.dim())):
            return tensor
        return (
            tensor.permute([self.order.index(i) for i in range(len(self.order))]) if self.order else tensor[0]
        )

    def spec(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "shape": f"[{','.join(str(self.axes[i]) for i in self.order) or 1}] {name_of(self.carrier())}",
        }

    def estimated_elements(self, small: Params, params: Params) -> float:
        """It takes each axis to be proportional to its sizes."""
        return float(
            math.prod(
                axis.length * math.prod(params[name] / small[name] for name in axis.sizes)
                for axis in self.axes
            )
        )


def order_of(tensor: torch.Tensor) -> tuple[int, ...]:
    axes = range(tensor.dim())
    is_plain = tensor.is_contiguous() or 0 in tensor.stride()
    return tuple(axes if is_plain else sorted(axes, key=lambda axis: -tensor.stride(axis)))


def axes_of(trials: Trials, shapes_at: Callable[[Params], Shapes | None], small: Shapes) -> list[list[Axis]]:
    """Doubles each size in turn, or together with those that equal it, and sees which axes follow."""
    tensors = [[Axis(length, [], False) for length in shape] for shape in small]
    defaults = trials.problem.defaults
    for name in trials.sizes:
        value = 2 * trials.small[name]
        equals = {other: value for other in trials.sizes if defaults[other] == defaults[name]}
        shapes = shapes_at({**trials.small, name: value}) or shapes_at({**trials.small, **equals}) or []
        for axes, shape in zip(tensors, shapes, strict=False):
            for axis, length in zip(axes, shape if len(shape) == len(axes) else (), strict=False):
                is_size = (length, 2 * axis.length) == (value, value)
                if length == axis.length or (is_size and axis.is_size):
                    continue
                axis.is_size = is_size and not axis.sizes
                axis.sizes.append(name)
    return tensors


def unique(name: str, taken: set[str]) -> str:
    """Adds it to `taken`."""
    name = next(each for i in itertools.count(1) if (each := name if i == 1 else f"{name}_{i}") not in taken)
    taken.add(name)
    return name
