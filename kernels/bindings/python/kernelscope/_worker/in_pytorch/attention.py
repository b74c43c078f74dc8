"""Deformable attention as a weighted gather of each corner, which torch.compile can fuse."""

import itertools
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..._formulas import locations_and_weights
from .rows import blend_rows
from .search import Fuse

__all__ = ["ms_deform_attn", "ms_deform_attn_backward", "fused_deform_attn", "fused_deform_attn_backward"]

#: Each level's height and width. A model knows them without asking the GPU.
_Levels = list[list[int]]


def _table(numbers: list[Any], like: Tensor) -> Tensor:
    """A copy from the host would synchronise."""
    return torch.stack([torch.full((), number, device=like.device) for number in numbers])


def _attend(levels: _Levels, value: Tensor, locations: Tensor, weights: Tensor) -> Tensor:
    batch, pixels, heads, _ = value.shape
    heights, widths = (_table([level[axis] for level in levels], value).unsqueeze(1) for axis in range(2))
    areas = [height * width for height, width in levels]
    starts = _table([0, *itertools.accumulate(areas[:-1])], value).unsqueeze(1)
    x, y = locations[..., 0] * widths - 0.5, locations[..., 1] * heights - 0.5
    left, top = x.floor(), y.floor()
    items = torch.arange(batch, device=value.device).view(-1, 1, 1, 1, 1)
    own_head = torch.arange(heads, device=value.device).view(-1, 1, 1)
    sums = []
    for column, across in ((left, left + 1 - x), (left + 1, x - left)):
        for row, down in ((top, top + 1 - y), (top + 1, y - top)):
            is_inside = (column >= 0) & (column < widths) & (row >= 0) & (row < heights)
            pixel = torch.where(is_inside, row.long() * widths + column.long(), 0) + starts
            rows = (items * pixels + pixel) * heads + own_head
            shares = torch.where(is_inside, weights * across * down, 0)
            sums.append(blend_rows(value.flatten(0, 2), rows.flatten(3), shares.flatten(3)))
    return (sums[0] + sums[1] + sums[2] + sums[3]).flatten(2).to(value.dtype)


def _attend_fused(
    levels: _Levels, value: Tensor, references: Tensor, offsets: Tensor, logits: Tensor
) -> Tensor:
    shapes = _table([side for level in levels for side in level], value).view(-1, 2)
    return _attend(levels, value, *locations_and_weights(shapes, references, offsets, logits))


def _gradients(attend: Callable[..., Tensor], levels: _Levels, gradient: Tensor, *inputs: Tensor) -> Any:
    """Compiled, the part of the forward pass that the gradients do not need is left out."""
    _, pull_back = torch.func.vjp(lambda *wide: attend(levels, *wide), *(each.float() for each in inputs))[:2]
    return [each.to(like.dtype) for each, like in zip(pull_back(gradient.float()), inputs, strict=True)]


def ms_deform_attn(fuse: Fuse, value: Tensor, shapes: Tensor, locations: Tensor, weights: Tensor) -> Any:
    return fuse(_attend)(shapes.tolist(), value, locations, weights)


def ms_deform_attn_backward(
    fuse: Fuse, gradient: Tensor, value: Tensor, shapes: Tensor, locations: Tensor, weights: Tensor
) -> Any:
    return fuse(_gradients)(_attend, shapes.tolist(), gradient, value, locations, weights)


def fused_deform_attn(
    fuse: Fuse, value: Tensor, shapes: Tensor, references: Tensor, offsets: Tensor, logits: Tensor
) -> Any:
    return fuse(_attend_fused)(shapes.tolist(), value, references, offsets, logits)


def fused_deform_attn_backward(
    fuse: Fuse,
    gradient: Tensor,
    value: Tensor,
    shapes: Tensor,
    references: Tensor,
    offsets: Tensor,
    logits: Tensor,
) -> Any:
    return fuse(_gradients)(_attend_fused, shapes.tolist(), gradient, value, references, offsets, logits)
