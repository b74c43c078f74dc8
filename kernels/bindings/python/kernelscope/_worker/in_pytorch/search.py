"""Sampling and searches, by brute force. Compiled, the distances are fused into what reduces them."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .rows import blend_rows, flat_rows, gather_rows, scatter_rows

__all__ = ["fps", "ball_query", "knn", "chamfer", "chamfer_backward", "three_interpolate", "set_abstraction"]

#: torch.compile, or nothing.
Fuse = Callable[[Callable[..., Any]], Callable[..., Any]]

#: The pairs of a point and a query in one step. A GPU wants few launches, and a CPU wants them in its cache.
_GPU_PAIRS, _CPU_PAIRS = 2**27, 2**20
#: More would take minutes for each call.
_MAX_PAIRS = 10**11


def _planes(points: Tensor) -> Tensor:
    """[B,3,N], so that the arithmetic is vectorised."""
    return points.transpose(1, 2).contiguous()


def _squares(planes: Tensor, queries: Tensor) -> Tensor:
    """The squared distances [B,S,N]."""
    x, y, z = (planes[:, None, axis] - queries[:, :, axis, None] for axis in range(3))
    return x * x + y * y + z * z


def _in_steps(step: Callable[..., Any], points: Tensor, queries: Tensor, *params: Any) -> list[Tensor]:
    """The results [B,S,...] of `step`, which gets the planes and some of the queries."""
    batch, count, _ = points.shape
    if batch * count * queries.shape[1] > _MAX_PAIRS:
        raise NotImplementedError("it compares every pair of points, which is too slow at this size")
    rows = max((_GPU_PAIRS if points.is_cuda else _CPU_PAIRS) // count, 1)
    clouds = max(rows // queries.shape[1], 1)
    results = [
        step(planes, part, *params)
        for planes, theirs in zip(_planes(points).split(clouds), queries.split(clouds), strict=True)
        for part in theirs.split(rows, 1)
    ]
    if len(results) == 1:
        return list(results[0])
    return [
        torch.cat([part.flatten(0, 1) for part in parts]).unflatten(0, (batch, -1))
        for parts in zip(*results, strict=True)
    ]


def _pick_next(planes: Tensor, distances: Tensor, pick: Tensor) -> tuple[Tensor, Tensor]:
    last = planes.gather(2, pick[:, None].expand(-1, 3, 1)).transpose(1, 2)
    is_picked = torch.arange(planes.shape[2], device=planes.device) == pick
    distances = torch.minimum(distances, _squares(planes, last).squeeze(1)).masked_fill(is_picked, -1)
    return distances, distances.argmax(1, keepdim=True)


def fps(fuse: Fuse, points: Tensor, samples: int, start: int) -> Tensor:
    planes, pick_next = _planes(points), fuse(_pick_next)
    distances = points.new_full(points.shape[:2], torch.inf)
    picks = [torch.full((points.shape[0], 1), start, device=points.device)]
    for _ in range(samples - 1):
        distances, pick = pick_next(planes, distances, picks[-1])
        picks.append(pick)
    return torch.cat(picks, 1)


def _within(
    planes: Tensor, queries: Tensor, radius: float, slots: int, padding: str
) -> tuple[Tensor, Tensor]:
    count = planes.shape[2]
    numbers = torch.arange(count, dtype=torch.int32, device=planes.device)
    hits = torch.where(_squares(planes, queries) < radius * radius, numbers, count)
    if slots > count:
        hits = torch.nn.functional.pad(hits, (0, slots - count), value=count)
    indices = hits.topk(slots, largest=False).values
    is_found = indices < count
    filler = indices[..., :1] % count if padding == "first" else -1
    return torch.where(is_found, indices, filler), is_found.sum(2)


def ball_query(
    fuse: Fuse, points: Tensor, queries: Tensor, radius: float, neighbours: int, padding: str
) -> list[Tensor]:
    return _in_steps(fuse(_within), points, queries, radius, neighbours, padding)


def _nearest(planes: Tensor, queries: Tensor, neighbours: int) -> tuple[Tensor, Tensor]:
    squares = _squares(planes, queries)
    found = squares.min(2, keepdim=True) if neighbours == 1 else squares.topk(neighbours, largest=False)
    return found.indices, found.values


def knn(fuse: Fuse, points: Tensor, queries: Tensor, neighbours: int) -> list[Tensor]:
    if neighbours > points.shape[1]:
        raise NotImplementedError("it needs as many points as neighbours")
    return _in_steps(fuse(_nearest), points, queries, neighbours)


def chamfer(fuse: Fuse, points: Tensor, targets: Tensor) -> list[Tensor]:
    indices, distances = knn(fuse, targets, points, 1)
    target_indices, target_distances = knn(fuse, points, targets, 1)
    return [each.squeeze(2) for each in (distances, target_distances, indices, target_indices)]


def chamfer_backward(
    grad_distances: Tensor,
    grad_target_distances: Tensor,
    points: Tensor,
    targets: Tensor,
    indices: Tensor,
    target_indices: Tensor,
) -> tuple[Tensor, Tensor]:
    of_points = 2 * grad_distances.unsqueeze(2) * (points - gather_rows(targets, indices))
    of_targets = 2 * grad_target_distances.unsqueeze(2) * (targets - gather_rows(points, target_indices))
    return (
        of_points - scatter_rows(of_targets, target_indices, points.shape[1]),
        of_targets - scatter_rows(of_points, indices, targets.shape[1]),
    )


def _interpolate(features: Tensor, indices: Tensor, squares: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    weights = 1 / (squares.sqrt() + 1e-8)
    weights = weights / weights.sum(2, keepdim=True)
    blends = blend_rows(features.flatten(0, 1), flat_rows(indices, features.shape[1]), weights)
    return blends.to(features.dtype), indices, weights


def three_interpolate(fuse: Fuse, known: Tensor, queries: Tensor, features: Tensor) -> Any:
    return fuse(_interpolate)(features, *knn(fuse, known, queries, 3))


def _pool(
    points: Tensor, features: Tensor | None, centres: Tensor, indices: Tensor, *layers: Tensor
) -> Tensor:
    hidden = gather_rows(points, indices) - centres.unsqueeze(2)
    if features is not None:
        hidden = torch.cat([hidden, gather_rows(features, indices)], 3)
    for layer in layers:
        hidden = torch.nn.functional.linear(hidden, layer[:-1].T, layer[-1]).relu()
    return hidden.amax(2)


def set_abstraction(
    fuse: Fuse,
    points: Tensor,
    features: Tensor | None,
    layer1: Tensor,
    layer2: Tensor,
    layer3: Tensor,
    radius: float,
    neighbours: int,
    samples: int,
) -> tuple[Tensor, Tensor]:
    centres = gather_rows(points, fps(fuse, points, samples, 0))
    indices, _ = ball_query(fuse, points, centres, radius, neighbours, "first")
    return fuse(_pool)(points, features, centres, indices, layer1, layer2, layer3), centres
