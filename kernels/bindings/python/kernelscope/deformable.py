"""In the place of Deformable DETR's and mmcv's attention functions."""

from torch import Tensor

from . import _ops


class MSDeformAttnFunction:
    @staticmethod
    def apply(
        value: Tensor,
        value_spatial_shapes: Tensor,
        value_level_start_index: Tensor,
        sampling_locations: Tensor,
        attention_weights: Tensor,
        im2col_step: int = 64,
    ) -> Tensor:
        """Any batch size will do, so `im2col_step` is not read."""
        return _ops.ms_deform_attn(
            value, value_spatial_shapes, sampling_locations, attention_weights, value_level_start_index
        )


MultiScaleDeformableAttnFunction = MSDeformAttnFunction
