"""Sampling, searching and gathering in padded batches of any dimension and dtype, for the drop-ins.

Each function calls its kernel where that applies, and plain PyTorch with the same rules elsewhere: ties go to
the lowest index, and a slot that cannot be filled holds -1. Nothing here synchronises.
"""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

from . import _ops

#: The most distances that the plain searches hold at once.
CHUNK = 1 << 24


def widened(points: Tensor) -> Tensor:
    """In float32 if that holds them exactly, and otherwise in float64."""
    return points.float() if points.is_floating_point() and points.dtype != torch.float64 else points.double()


def _alike(points: Tensor, queries: Tensor) -> tuple[Tensor, Tensor]:
    points, queries = widened(points), widened(queries)
    return (points, queries) if points.dtype == queries.dtype else (points.double(), queries.double())


def _has_kernel(points: Tensor) -> bool:
    return bool(points.dtype == torch.float32 and points.shape[2] <= 3 and points.numel() > 0)


def padded(tensor: Tensor, length: int, value: float) -> Tensor:
    """The last axis is filled up to `length`. Zeros added to points change no distance."""
    missing = length - tensor.shape[-1]
    return tensor if missing == 0 else functional.pad(tensor, (0, missing), value=value)


def beyond(lengths: Tensor, count: int) -> Tensor:
    """Which of `count` slots lie past each of `lengths` [B], as [B,count]."""
    return torch.arange(count, device=lengths.device) >= lengths.unsqueeze(1)


def can_gather(features: Tensor, indices: Tensor) -> bool:
    """Whether the kernels of grouping and interpolation take them."""
    takes_dtype = features.dtype in (torch.float32, torch.float16, torch.bfloat16)
    return bool(takes_dtype and features.numel() > 0 and indices.numel() > 0)


def gather(features: Tensor, indices: Tensor) -> Tensor:
    """`features` [B,N,C] at `indices` [B,S,K], as [B,S,K,C]. An index that is out of range gives zeros."""
    if can_gather(features, indices):
        return _ops.group_points(features, indices)
    batch, count, _ = features.shape
    rows = torch.where((indices >= 0) & (indices < count), indices, count)
    items = torch.arange(batch, device=features.device).view(-1, 1, 1)
    return functional.pad(features, (0, 0, 0, 1))[items, rows]


def distances_to(neighbours: Tensor, queries: Tensor, indices: Tensor, norm: int = 2) -> Tensor:
    """From `queries` [B,S,D] to their gathered `neighbours` [B,S,K,D]: L1 or squared L2, and 0 if missing."""
    offsets = (widened(queries).unsqueeze(2) - neighbours).masked_fill((indices < 0).unsqueeze(3), 0)
    # Unlike abs, this has PyTorch3D's slope of -1 where two coordinates are equal.
    return (offsets.square() if norm == 2 else torch.where(offsets > 0, offsets, -offsets)).sum(dim=3)


def _all_distances(points: Tensor, queries: Tensor, lengths: Tensor | None, norm: int) -> Iterator[Tensor]:
    """[B,S,N] in chunks of queries, with NaN past `lengths`. Matrix products would lose close points."""
    batch, count, dimensions = points.shape
    columns = points.detach().transpose(1, 2).contiguous()
    for chunk in queries.detach().split(max(1, CHUNK // max(1, batch * count)), dim=1):
        total = chunk.new_zeros(batch, chunk.shape[1], count)
        for axis in range(dimensions):
            offsets = chunk[:, :, axis, None] - columns[:, None, axis]
            total += offsets.mul_(offsets) if norm == 2 else offsets.abs_()
        yield total if lengths is None else total.masked_fill_(beyond(lengths, count).unsqueeze(1), torch.nan)


def _masked(indices: Tensor, count: int, lengths: Tensor | None, query_lengths: Tensor | None) -> Tensor:
    missing = indices >= (count if lengths is None else lengths.clamp(max=count).view(-1, 1, 1))
    if query_lengths is not None:
        missing = missing | beyond(query_lengths, indices.shape[1]).unsqueeze(2)
    return indices.masked_fill(missing, -1)


def nearest(
    points: Tensor,
    queries: Tensor,
    neighbours: int,
    lengths: Tensor | None = None,
    query_lengths: Tensor | None = None,
    norm: int = 2,
) -> tuple[Tensor, Tensor]:
    """Differentiable distances, L1 or squared L2, and indices [B,S,neighbours]. A missing one is at 0."""
    points, queries = _alike(points, queries)
    found = min(neighbours, points.shape[1])
    if norm == 2 and _has_kernel(points) and queries.numel() > 0:
        distances, indices = _ops.knn(
            padded(points, 3, 0), padded(queries, 3, 0), found, lengths, query_lengths
        )
        if lengths is not None or query_lengths is not None:
            distances = distances.masked_fill(indices < 0, 0)
    else:
        chunks = [
            [part[:, :, :found].clone() for part in chunk.sort(dim=2, stable=True)]
            for chunk in _all_distances(points, queries, lengths, norm)
        ]
        indices = _masked(torch.cat([each[1] for each in chunks], 1), points.shape[1], lengths, query_lengths)
        if points.requires_grad or queries.requires_grad:
            distances = distances_to(gather(points, indices), queries, indices, norm)
        else:
            distances = torch.cat([each[0] for each in chunks], 1).masked_fill(indices < 0, 0)
    return padded(distances, neighbours, 0), padded(indices, neighbours, -1)


def nearest_both_ways(
    points: Tensor, targets: Tensor, lengths: Tensor | None, target_lengths: Tensor | None, norm: int
) -> list[tuple[Tensor, Tensor]]:
    """What `nearest` gives for one neighbour: for each point among the targets, and then the reverse."""
    points, targets = _alike(points, targets)
    if norm == 2 and _has_kernel(points) and _has_kernel(targets):
        found = _ops.chamfer(padded(points, 3, 0), padded(targets, 3, 0), lengths, target_lengths)
        return [(found[side].unsqueeze(2), found[2 + side].unsqueeze(2)) for side in (0, 1)]
    return [
        nearest(targets, points, 1, target_lengths, lengths, norm),
        nearest(points, targets, 1, lengths, target_lengths, norm),
    ]


def within(
    points: Tensor,
    queries: Tensor,
    radius: float,
    neighbours: int,
    lengths: Tensor | None = None,
    query_lengths: Tensor | None = None,
    repeat_first: bool = False,
) -> Tensor:
    """The first points closer than `radius` to each query, as indices [B,S,neighbours].

    With `repeat_first` the result is pointnet2_ops': int32, and unused slots repeat the first or hold 0.
    """
    points, queries = _alike(points.detach(), queries.detach())
    if _has_kernel(points) and queries.numel() > 0:
        clouds = padded(points, 3, 0), padded(queries, 3, 0)
        if repeat_first:
            return _ops.ball_query(*clouds, radius, neighbours, lengths, query_lengths, "first", "int32")[0]
        return _ops.ball_query(*clouds, radius, neighbours, lengths, query_lengths, "minus_one")[0]
    count = points.shape[1]
    places, limit = torch.arange(count, device=points.device), points.new_full((), radius).square()
    chunks = [
        torch.where(chunk < limit, places, count).topk(min(neighbours, count), largest=False).values
        for chunk in _all_distances(points, queries, lengths, 2)
    ]
    indices = padded(_masked(torch.cat(chunks, 1), count, lengths, query_lengths), neighbours, -1)
    return (
        torch.where(indices < 0, indices[:, :, :1].clamp(min=0), indices).int() if repeat_first else indices
    )


def _farthest_in_turn(points: Tensor, samples: int, lengths: Tensor | None) -> Tensor:
    batch, count, dimensions = points.shape
    picks = torch.zeros(batch, samples, dtype=torch.int64, device=points.device)
    # Points that are picked or absent are at -1, below every distance.
    gaps = points.new_full((batch, count), torch.inf)
    if lengths is not None:
        gaps.masked_fill_(beyond(lengths, count), -1)
    for turn in range(1, samples):
        last = picks[:, turn - 1, None]
        offsets = points - points.gather(1, last.unsqueeze(2).expand(-1, -1, dimensions))
        gaps = torch.fmin(gaps, offsets.square().sum(dim=2)).scatter_(1, last, -1)
        picks[:, turn] = gaps.argmax(dim=1)
    return picks if lengths is None else picks.masked_fill(beyond(lengths, samples), -1)


def farthest(
    points: Tensor, samples: int, lengths: Tensor | None = None, starts: Tensor | None = None
) -> Tensor:
    """Farthest point sampling from each cloud's point `starts` [B], or its first: indices [B,samples]."""
    points = widened(points.detach())
    count = points.shape[1]
    if starts is not None and count > 0:
        # The kernel has one start for all clouds, so each cloud's start changes places with its first point.
        places, starts = torch.arange(count, device=points.device), starts.unsqueeze(1)
        order = torch.where(places == 0, starts, torch.where(places == starts, 0, places))
        picks = farthest(points.gather(1, order.unsqueeze(2).expand_as(points)), samples, lengths)
        return torch.where(picks == 0, starts, torch.where(picks == starts, 0, picks))
    found = min(samples, count)
    if _has_kernel(points) and found > 0:
        return padded(_ops.fps(padded(points, 3, 0), found, lengths), samples, -1)
    return padded(_farthest_in_turn(points, found, lengths), samples, -1)
