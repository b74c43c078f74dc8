"""Attention through `kernelscope.deformable`, as the `MultiScaleDeformableAttention` extension is called."""

import functools

from kernelscope import deformable
from torch import Tensor


@functools.lru_cache(maxsize=1)
def _starts(shapes: Tensor) -> Tensor:
    return shapes.prod(1).cumsum(0) - shapes.prod(1)


def ms_deform_attn(value: Tensor, shapes: Tensor, locations: Tensor, weights: Tensor) -> Tensor:
    return deformable.ms_deform_attn_forward(value, shapes, _starts(shapes), locations, weights)


def ms_deform_attn_backward(
    gradient: Tensor, value: Tensor, shapes: Tensor, locations: Tensor, weights: Tensor
) -> list[Tensor]:
    return deformable.ms_deform_attn_backward(value, shapes, _starts(shapes), locations, weights, gradient)
