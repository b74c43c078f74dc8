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


class Whole(torch.nn.Module):
    """A whole attention module, with its projections. `attn` does the sampling."""

    def __init__(self):
        super().__init__()
        self.n_heads, self.n_levels, self.n_points = 2, 2, 4
        self.value_proj, self.output_proj = torch.nn.Linear(16, 16), torch.nn.Linear(16, 16)
        self.sampling_offsets, self.attention_weights = torch.nn.Linear(16, 32), torch.nn.Linear(16, 16)
        self.attn = MultiScaleDeformableAttention()

    def padding(self, mask):
        return ~mask

    def sharpened(self, logits):
        return logits

    def forward(
        self,
        hidden_states,
        attention_mask=None,
        encoder_hidden_states=None,
        position_embeddings=None,
        reference_points=None,
        spatial_shapes=None,
    ):
        queries = hidden_states if position_embeddings is None else hidden_states + position_embeddings
        value = self.value_proj(encoder_hidden_states)
        if attention_mask is not None:
            value = torch.where(self.padding(attention_mask)[..., None], 0, value)
        shape = *queries.shape[:2], self.n_heads, self.n_levels, self.n_points
        offsets, logits = (
            self.sampling_offsets(queries).view(*shape, 2),
            self.attention_weights(queries).view(shape),
        )
        locations, weights = cases.locations_and_weights(
            spatial_shapes, reference_points, offsets, self.sharpened(logits)
        )
        output = self.attn(
            value.unflatten(2, (self.n_heads, -1)), spatial_shapes, None, None, locations, weights, 64
        )
        return self.output_proj(output), weights


Whole.forward.__module__ = "transformers.models.stand_in"


class MasksThePadding(Whole):
    def padding(self, mask):
        return mask


class OtherArithmetic(Whole):
    def sharpened(self, logits):
        return 2 * logits


class Configurable(Whole):
    """Its default is the usual arithmetic, but another instance's may not be."""

    def __init__(self):
        super().__init__()
        self.sharpness = 1

    def sharpened(self, logits):
        return self.sharpness * logits
