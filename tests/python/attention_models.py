"""Small modules with the two ways in which transformers calls its deformable attention."""

import cases
import torch


def multi_scale_deformable_attention(value, value_spatial_shapes, sampling_locations, attention_weights):
    shapes = torch.as_tensor(value_spatial_shapes)
    return cases.ms_deform_attn(value, shapes, sampling_locations, attention_weights)


class MultiScaleDeformableAttention(torch.nn.Module):
    def forward(
        self,
        value,
        value_spatial_shapes,
        value_spatial_shapes_list,
        level_start_index,
        sampling_locations,
        attention_weights,
        im2col_step,
    ):
        return cases.ms_deform_attn(value, value_spatial_shapes, sampling_locations, attention_weights)


# Only transformers' own code is replaced.
multi_scale_deformable_attention.__module__ = "transformers.models.stand_in"
MultiScaleDeformableAttention.forward.__module__ = "transformers.models.stand_in"


class Unknown(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.sampling_offsets = torch.nn.Linear(2, 2)


class WithFunction(Unknown):
    def forward(self, value, shapes, locations, weights, *, levels=((5, 6), (2, 4))):
        return multi_scale_deformable_attention(value, levels, self.sampling_offsets(locations), weights)


class WithSubmodule(Unknown):
    def __init__(self):
        super().__init__()
        self.attn = MultiScaleDeformableAttention()

    def forward(self, value, shapes, locations, weights):
        return self.attn(value, shapes, None, None, self.sampling_offsets(locations), weights, 64)


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.unused = WithFunction(), WithSubmodule(), Unknown()

    def forward(self, **inputs):
        return self.first(**inputs) + self.second(**inputs)
