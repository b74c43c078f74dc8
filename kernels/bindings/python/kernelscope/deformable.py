"""Replaces Deformable DETR's and mmcv's attention functions, and the extension that they call.

Any batch size will do, so `im2col_step` is never read.
"""

import sys
from typing import Annotated

import torch
from torch import Tensor
from torch.nn import functional

from . import _ops
from ._arguments import checked
from ._formulas import summation
from ._library import ops

_Value = Annotated[Tensor, "[B,P,heads,C] float"]
_Shapes = Annotated[Tensor, "[L,2] integer"]
_Starts = Annotated[Tensor, "[L] integer"]
_Locations = Annotated[Tensor, "[B,Q,heads,L,K,2] float"]
_Weights = Annotated[Tensor, "[B,Q,heads,L,K] float"]


def _has_kernel(value: Tensor, locations: Tensor) -> bool:
    return bool(value.dtype != torch.float64 and value.numel() > 0 and locations.numel() > 0)


def _plain(
    value: Tensor, shapes: Tensor, starts: Tensor | None, locations: Tensor, weights: Tensor
) -> Tensor:
    """It reads the levels' sizes on the host, and so synchronises."""
    batch, pixels, heads, channels = value.shape
    images = value.double().permute(0, 2, 3, 1).flatten(0, 1)
    # A location that is not finite is outside, as in the kernel.
    grids = 2 * locations.double().nan_to_num(-1, -1, -1).transpose(1, 2).flatten(0, 1) - 1
    areas = shapes.prod(dim=1)
    firsts = areas.cumsum(dim=0) - areas if starts is None else starts
    output = images.new_zeros(batch, locations.shape[1], heads, channels)
    for level, ((height, width), first) in enumerate(zip(shapes.tolist(), firsts.tolist(), strict=True)):
        if min(height, width) < 1 or not 0 <= first <= pixels - height * width:
            raise ValueError(
                f"ms_deform_attn: level {level}, which is {height} x {width} and starts at {first}, "
                f"does not fit in the {pixels} pixels of value"
            )
        image = images.narrow(2, first, height * width).unflatten(2, (height, width))
        samples = functional.grid_sample(image, grids[:, :, level], align_corners=False)
        output = output + torch.einsum(
            "bhcqk,bqhk->bqhc", samples.unflatten(0, (batch, heads)), weights[:, :, :, level].double()
        )
    return output.flatten(2).to(value.dtype)


def _attend(
    value: Tensor, shapes: Tensor, starts: Tensor | None, locations: Tensor, weights: Tensor
) -> Tensor:
    if _has_kernel(value, locations):
        return _ops.ms_deform_attn(value, shapes, locations, weights, starts)
    return _plain(value, shapes, starts, locations, weights)


class MSDeformAttnFunction:
    @staticmethod
    @checked
    def apply(
        value: _Value,
        value_spatial_shapes: _Shapes,
        value_level_start_index: _Starts | None,
        sampling_locations: _Locations,
        attention_weights: _Weights,
        im2col_step: int = 64,
    ) -> Tensor:
        """The attention's output [B,Q,heads*C]. With no start indices, the levels follow each other."""
        return _attend(
            value, value_spatial_shapes, value_level_start_index, sampling_locations, attention_weights
        )


MultiScaleDeformableAttnFunction = MSDeformAttnFunction


@checked
def ms_deform_attn_forward(
    value: _Value,
    spatial_shapes: _Shapes,
    level_start_index: _Starts,
    sampling_loc: _Locations,
    attn_weight: _Weights,
    im2col_step: int = 64,
) -> Tensor:
    """The extension's forward pass. Its output [B,Q,heads*C] has `value`'s dtype, also under autocast."""
    with torch.autocast(value.device.type, enabled=False):
        return _attend(value, spatial_shapes, level_start_index, sampling_loc, attn_weight)


@checked
def ms_deform_attn_backward(
    value: _Value,
    spatial_shapes: _Shapes,
    level_start_index: _Starts,
    sampling_loc: _Locations,
    attn_weight: _Weights,
    grad_output: Annotated[Tensor, "[B,Q,heads*C] float"],
    im2col_step: int = 64,
) -> list[Tensor]:
    """The extension's backward pass: the gradients of `value`, `sampling_loc` and `attn_weight`."""
    inputs = [value.detach(), sampling_loc.detach(), attn_weight.detach()]
    gradient = grad_output.detach().to(value.dtype)
    if gradient.shape[2] != value.shape[2] * value.shape[3]:
        raise ValueError(
            f"ms_deform_attn_backward: grad_output must have heads*C = {value.shape[2] * value.shape[3]} "
            f"channels, not {gradient.shape[2]}"
        )
    shapes, starts = (each.to(value.device, torch.int64) for each in (spatial_shapes, level_start_index))
    if _has_kernel(value, sampling_loc):
        gradients = ops.ms_deform_attn_backward.default(
            gradient, inputs[0], shapes, inputs[1].float(), inputs[2].float(), summation(), starts
        )
    else:
        with torch.enable_grad():
            rows, locations, weights = (each.requires_grad_() for each in inputs)
            output = _plain(rows, shapes, starts, locations, weights)
            gradients = torch.autograd.grad(output, inputs, gradient)
    return [each.to(like.dtype) for each, like in zip(gradients, inputs, strict=True)]


def install() -> None:
    """Makes `import MultiScaleDeformableAttention` give this module. Call it before importing the model."""
    name, this = "MultiScaleDeformableAttention", sys.modules[__name__]
    if sys.modules.setdefault(name, this) is not this:
        raise RuntimeError(
            f"install: another {name} is already imported; call this before importing the model"
        )
