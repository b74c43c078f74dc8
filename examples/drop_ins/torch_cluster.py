"""The built-in ops through `kernelscope.torch_cluster`. The times include turning its results into theirs."""

import functools

import torch
from kernelscope import torch_cluster
from torch import Tensor


@functools.lru_cache(maxsize=2)
def _batch(clouds: Tensor) -> Tensor:
    return torch.arange(clouds.shape[0], device=clouds.device).repeat_interleave(clouds.shape[1])


def fps(points: Tensor, samples: int) -> Tensor:
    clouds, count, _ = points.shape
    ratio = (samples - 0.5) / count  # the number of samples is rounded up
    rows = torch_cluster.fps(points.flatten(0, 1), _batch(points), ratio, False, clouds)
    return rows.view(clouds, samples) % count


def knn(points: Tensor, queries: Tensor, neighbours: int) -> Tensor:
    clouds, count, _ = points.shape
    x, y = points.flatten(0, 1), queries.flatten(0, 1)
    edges = torch_cluster.knn(x, y, neighbours, _batch(points), _batch(queries), batch_size=clouds)
    return edges[1].view(clouds, -1, neighbours) % count


def ball_query(points: Tensor, queries: Tensor, radius: float, neighbours: int) -> Tensor:
    clouds, count, _ = points.shape
    x, y = points.flatten(0, 1), queries.flatten(0, 1)
    query, point = torch_cluster.radius(
        x, y, radius, _batch(points), _batch(queries), neighbours, batch_size=clouds
    )
    bounds = torch.searchsorted(query, torch.arange(y.shape[0] + 1, device=y.device)).unsqueeze(1)
    edges = bounds[:-1] + torch.arange(neighbours, device=y.device)
    edges = torch.where(edges < bounds[1:], edges, bounds[:-1]).clamp(max=point.shape[0] - 1)
    return torch.where(bounds[:-1] < bounds[1:], point[edges] % count, 0).view(clouds, -1, neighbours)
