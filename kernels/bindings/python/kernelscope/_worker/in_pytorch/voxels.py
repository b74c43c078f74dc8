"""Voxelization by one stable sort. No size depends on the data, so nothing waits for the GPU."""

from typing import Any

import numpy
import torch
from torch import Tensor
from torch.nn import functional

from .rows import gather_rows
from .search import Fuse

__all__ = ["voxelize"]

#: The lower bound, a cell's size and the number of cells, along z, y and x.
_Grid = list[tuple[float, float, int]]


def _cells(points: Tensor, grid: _Grid) -> tuple[Tensor, Tensor]:
    """Each point's cell [B,N,3], and its number in the grid, which is -1 outside."""
    places = []
    numbers = points.new_zeros((), dtype=torch.int64)
    is_inside = points.new_ones((), dtype=torch.bool)
    for along, (low, size, count) in zip(points.flip(2).unbind(2), grid, strict=True):
        # A GPU's float32 quotient may be off in the last bit, and so give another cell.
        place = ((along - low).double() / size).float().floor()
        is_inside = is_inside & (place >= 0) & (place < count)
        numbers = numbers * count + place.long()
        places.append(place.int())
    return torch.stack(places, 2), torch.where(is_inside, numbers, -1)


def _voxelize(points: Tensor, features: Tensor, grid: _Grid, slots: int, most: int) -> list[Tensor]:
    cells, numbers = _cells(points, grid)
    ordered, order = numbers.sort(dim=1, stable=True)
    places = torch.arange(order.shape[1], device=order.device).expand_as(order)
    run_starts = torch.searchsorted(ordered, numbers)
    slot = order.scatter(1, order, places) - run_starts
    opened = ((slot == 0) & (numbers >= 0)).cumsum(1)
    voxel = opened.gather(1, order.gather(1, run_starts)) - 1
    voxel = voxel.masked_fill((numbers < 0) | (voxel >= most), -1)
    targets = torch.where((voxel >= 0) & (slot < slots), voxel * slots + slot, most * slots)
    indices = order.new_full((order.shape[0], most * slots + 1), -1).scatter(1, targets, places)
    indices = indices[:, :-1].unflatten(1, (most, slots))
    voxels = gather_rows(functional.pad(features, (0, 0, 1, 0)), indices + 1)
    coordinates = gather_rows(functional.pad(cells, (0, 0, 1, 0), value=-1), indices[..., 0] + 1)
    counts = (indices >= 0).sum(2, dtype=torch.int32)
    means = voxels.sum(2) / counts.clamp(min=1).unsqueeze(2)
    return [voxels, coordinates, counts, opened[:, -1].clamp(max=most), means, indices.int(), voxel.int()]


def voxelize(
    fuse: Fuse,
    points: Tensor,
    features: Tensor,
    max_points: int,
    max_voxels: int,
    size_x: float,
    size_y: float,
    size_z: float,
    min_x: float,
    min_y: float,
    min_z: float,
    max_x: float,
    max_y: float,
    max_z: float,
) -> Any:
    axes = numpy.array([(min_z, max_z, size_z), (min_y, max_y, size_y), (min_x, max_x, size_x)], "float32")
    grid = [(float(low), float(size), int(float((high - low) / size) + 0.5)) for low, high, size in axes]
    return fuse(_voxelize)(points, features, grid, max_points, max_voxels)
