"""Grouping and interpolation at given indices. Sums are in float32, as the ops' are."""

import torch
from torch import Tensor
from torch.nn import functional

from .rows import gather_rows, scatter_rows

__all__ = [
    "group_points",
    "group_points_backward",
    "three_interpolate_backward",
    "group_channels_first",
    "group_channels_first_backward",
    "interpolate_channels_first",
    "interpolate_channels_first_backward",
]


def group_points(features: Tensor, indices: Tensor, centres: Tensor | None) -> Tensor:
    grouped = gather_rows(features, indices)
    if centres is None:
        return grouped
    return (grouped - functional.pad(centres, (0, features.shape[2] - 3)).unsqueeze(2)).to(features.dtype)


def group_points_backward(grad_grouped: Tensor, indices: Tensor, points: int) -> Tensor:
    return scatter_rows(grad_grouped, indices, points).to(grad_grouped.dtype)


def three_interpolate_backward(
    grad_interpolated: Tensor, indices: Tensor, weights: Tensor, samples: int
) -> Tensor:
    terms = grad_interpolated.unsqueeze(2) * weights.unsqueeze(3)
    return scatter_rows(terms, indices, samples).to(grad_interpolated.dtype)


def _in_each_channel(indices: Tensor, channels: int) -> Tensor:
    return indices.flatten(1).long().unsqueeze(1).expand(-1, channels, -1)


def group_channels_first(features: Tensor, indices: Tensor) -> Tensor:
    return features.gather(2, _in_each_channel(indices, features.shape[1])).unflatten(2, indices.shape[1:])


def group_channels_first_backward(grad_grouped: Tensor, indices: Tensor, points: int) -> Tensor:
    sums = grad_grouped.new_zeros(*grad_grouped.shape[:2], points, dtype=torch.float32)
    sums.scatter_add_(2, _in_each_channel(indices, sums.shape[1]), grad_grouped.flatten(2).float())
    return sums.to(grad_grouped.dtype)


def interpolate_channels_first(features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    first, second, third = (
        features.gather(2, _in_each_channel(indices[..., k], features.shape[1])) * weights[:, None, :, k]
        for k in range(3)
    )
    return (first + second + third).to(features.dtype)


def interpolate_channels_first_backward(
    grad_interpolated: Tensor, indices: Tensor, weights: Tensor, samples: int
) -> Tensor:
    terms = grad_interpolated.unsqueeze(3) * weights.unsqueeze(1)
    return group_channels_first_backward(terms, indices, samples).to(grad_interpolated.dtype)
