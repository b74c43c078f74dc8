"""`set_abstraction`, which chains other ops, and so takes its shapes and gradients from theirs."""

import torch
from torch import Tensor

from ._library import library, ops


def _set_abstraction(
    points: Tensor,
    layer1: Tensor,
    layer2: Tensor,
    layer3: Tensor,
    radius: float,
    neighbours: int,
    samples: int,
    features: Tensor | None = None,
    lengths: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    picks = ops.fps(points, samples, lengths).unsqueeze(2)
    centres = ops.group_points(points, picks).squeeze(2)
    indices, _ = ops.ball_query(points, centres, radius, neighbours, lengths, lengths)
    hidden = ops.group_points(points, indices, centres)
    if features is not None:
        hidden = torch.cat([hidden, ops.group_points(features, indices)], dim=3)
    for layer in (layer1, layer2, layer3):
        hidden = torch.nn.functional.linear(hidden, layer[:-1].T, layer[-1]).relu()
    return hidden.amax(dim=2).masked_fill(picks < 0, 0), centres


library.define(
    "set_abstraction(Tensor points, Tensor layer1, Tensor layer2, Tensor layer3, float radius, "
    "SymInt neighbours, SymInt samples, Tensor? features=None, Tensor? lengths=None) -> (Tensor, Tensor)"
)
library.impl("set_abstraction", _set_abstraction, "CompositeImplicitAutograd")
