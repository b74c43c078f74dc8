"""The built-in ops through `kernelscope.pointnet2`."""

import functools
from typing import Any, Literal

from kernelscope import pointnet2
from recording import Graph, gradients, recorded
from torch import Tensor


@functools.lru_cache(maxsize=1)
def _rule(points: Tensor) -> Literal["pointnet2", "exact"]:
    """The default rule never picks a point near the origin, and the op does."""
    return "exact" if (points.square().sum(2) <= 1e-3).any() else "pointnet2"


def fps(points: Tensor, samples: int) -> Tensor:
    return pointnet2.furthest_point_sample(points, samples, _rule(points))


def ball_query(points: Tensor, queries: Tensor, radius: float, neighbours: int) -> Tensor:
    return pointnet2.ball_query(radius, neighbours, points, queries)


def group_channels_first(features: Tensor, indices: Tensor) -> Tensor:
    return pointnet2.grouping_operation(features, indices)


def interpolate_channels_first(features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    return pointnet2.three_interpolate(features, indices, weights)


@recorded
def _forward(gradient: Tensor, count: int, indices: Tensor, weights: Tensor | None) -> Graph:
    features = gradient.new_zeros(*gradient.shape[:2], count, requires_grad=True)
    if weights is None:
        return group_channels_first(features, indices), [features]
    return interpolate_channels_first(features, indices, weights), [features]


def group_channels_first_backward(grad_grouped: Tensor, indices: Tensor, points: int) -> Any:
    return gradients(_forward(grad_grouped, points, indices, None), grad_grouped)


def interpolate_channels_first_backward(
    grad_interpolated: Tensor, indices: Tensor, weights: Tensor, samples: int
) -> Any:
    return gradients(_forward(grad_interpolated, samples, indices, weights), grad_interpolated)
