"""Pooling through `kernelscope.bevfusion`. The times include finding the cells, and the grid's transpose."""

import functools
from typing import Any

import torch
from kernelscope import bevfusion
from recording import Graph, gradients, leaves, recorded
from torch import Tensor


@functools.lru_cache(maxsize=1)
def _geometry(cells: Tensor, width: int, height: int) -> tuple[Tensor, Tensor, Tensor]:
    """Points at the centres of their cells, in a grid of unit cells, with the op's y as its first axis."""
    is_dropped = (cells < 0) | (cells >= width * height)
    places = torch.stack([cells // width, cells % width, 2 * is_dropped], 5) + 0.5
    return places, places.new_ones(3), places.new_full((3,), 0.5)


def bev_pool(
    depth: Tensor, features: Tensor, cells: Tensor, places: Tensor | None, grid_width: int, grid_height: int
) -> Tensor:
    geometry = _geometry(cells, grid_width, grid_height)
    by_channel = features.permute(0, 1, 4, 2, 3)
    pooled = bevfusion.lift_and_pool(depth, by_channel, *geometry, (grid_height, grid_width, 1))
    return pooled.permute(0, 2, 3, 1)


@recorded
def _forward(depth: Tensor, features: Tensor, cells: Tensor, width: int, height: int) -> Graph:
    depth, features = leaves(depth, features)
    return bev_pool(depth, features, cells, None, width, height), [depth, features]


def bev_pool_backward(gradient: Tensor, depth: Tensor, features: Tensor, cells: Tensor) -> Any:
    return gradients(_forward(depth, features, cells, gradient.shape[2], gradient.shape[1]), gradient)
