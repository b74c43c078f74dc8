"""Replaces the neighbour searches and sampling of `pytorch3d.ops`, and `pytorch3d.loss.chamfer_distance`."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, Protocol, TypeAlias, runtime_checkable

import torch
from torch import Tensor
from torch.nn import functional

from . import _search
from ._arguments import Count, Radius, checked, require

_Queries = Annotated[Tensor, "[N,P1,D] float"]
_Points = Annotated[Tensor, "[N,P2,D] float"]
_Lengths = Annotated[Tensor, "[N] integer"]
#: One tensor, or one for each direction if the points are not reduced.
_Loss: TypeAlias = Tensor | tuple[Tensor, Tensor]


class KNN(NamedTuple):
    dists: Tensor
    idx: Tensor
    knn: Tensor | None


@runtime_checkable
class Pointclouds(Protocol):
    """What `chamfer_distance` reads of PyTorch3D's class of this name."""

    def points_padded(self) -> Tensor: ...

    def normals_padded(self) -> Tensor | None: ...

    def num_points_per_cloud(self) -> Tensor: ...


def _beside(lengths: Tensor | None, points: Tensor) -> Tensor | None:
    return None if lengths is None else lengths.to(points.device, torch.int64)


def _bounded(lengths: Tensor | None, points: Tensor, name: str) -> Tensor | None:
    if lengths is not None:
        fits = (lengths >= 0) & (lengths <= points.shape[1])
        require(fits, f"{name} must be from 0 to the padded number of points")
    return _beside(lengths, points)


@checked
def knn_points(
    p1: _Queries,
    p2: _Points,
    lengths1: _Lengths | None = None,
    lengths2: _Lengths | None = None,
    norm: Literal[1, 2] = 2,
    K: Count = 1,
    version: int = -1,
    return_nn: bool = False,
    return_sorted: bool = True,
) -> KNN:
    """The K nearest in `p2` to each of `p1`: squared or L1 distances and indices [N,P1,K], padded with 0.

    They are always sorted, so `return_sorted` is not read, and neither is `version`.
    """
    lengths1, lengths2 = _beside(lengths1, p1), _beside(lengths2, p2)
    dists, idx = _search.nearest(p2, p1, K, lengths2, lengths1, norm)
    idx = idx.clamp(min=0)
    return KNN(dists, idx, knn_gather(p2, idx, lengths2) if return_nn else None)


@checked
def knn_gather(
    x: Annotated[Tensor, "[N,M,U]"],
    idx: Annotated[Tensor, "[N,L,K] integer"],
    lengths: _Lengths | None = None,
) -> Tensor:
    """`x` at `idx`, as [N,L,K,U]. The slots from a cloud's length on are zeros."""
    slots = idx.shape[2]
    if lengths is not None:
        idx = idx.masked_fill(_search.beyond(lengths.to(idx.device), slots).unsqueeze(1), -1)
    elif slots > x.shape[1]:
        idx = idx.masked_fill(torch.arange(slots, device=idx.device) >= x.shape[1], -1)
    return _search.gather(x, idx)


@checked
def ball_query(
    p1: _Queries,
    p2: _Points,
    lengths1: _Lengths | None = None,
    lengths2: _Lengths | None = None,
    K: Count = 500,
    radius: Radius = 0.2,
    return_nn: bool = True,
    skip_points_outside_cube: bool = False,
) -> KNN:
    """The first K of `p2` within `radius` of each of `p1`. Indices are padded with -1, and the rest with 0.

    `skip_points_outside_cube` does not change the result, and is not read.
    """
    idx = _search.within(p2, p1, radius, K, _beside(lengths2, p2), _beside(lengths1, p1))
    neighbours = _search.gather(p2, idx)
    return KNN(_search.distances_to(neighbours, p1, idx), idx, neighbours if return_nn else None)


@checked
def sample_farthest_points(
    points: Annotated[Tensor, "[N,P,D]"],
    lengths: _Lengths | None = None,
    K: Annotated[int, 0] | Sequence[int] | _Lengths = 50,
    random_start_point: bool = False,
) -> tuple[Tensor, Tensor]:
    """The float32 points [N,K,D], padded with 0, and their indices [N,K], padded with -1.

    `K` may be given for each cloud. The largest then sets the size, so a tensor on a GPU synchronises.
    """
    batch, count, _ = points.shape
    points, lengths = points.float(), _bounded(lengths, points, "sample_farthest_points: lengths")
    starts = None
    if random_start_point and lengths is not None:
        starts = (lengths * torch.rand(batch, device=points.device)).long()
    elif random_start_point and count > 0:
        starts = torch.randint(count, (batch,), device=points.device)
    if isinstance(K, Tensor | Sequence):
        counts = K.tolist() if isinstance(K, Tensor) else K
        if len(counts) != batch or min([0, *counts]) < 0:
            raise ValueError(f"sample_farthest_points: K must be {batch} counts of 0 or more, not {counts}")
        idx = _search.farthest(points, max([0, *counts]), lengths, starts)
        wanted = torch.as_tensor(K).to(points.device, non_blocking=points.is_cuda)
        idx = idx.masked_fill(_search.beyond(wanted, idx.shape[1]), -1)
    else:
        idx = _search.farthest(points, K, lengths, starts)
    return _search.gather(points, idx.unsqueeze(2)).squeeze(2), idx


class _Cloud(NamedTuple):
    points: Tensor
    lengths: Tensor | None
    normals: Tensor | None


def _cloud(cloud: Tensor | Pointclouds, lengths: Tensor | None, normals: Tensor | None, name: str) -> _Cloud:
    if isinstance(cloud, Tensor):
        return _Cloud(cloud, _bounded(lengths, cloud, f"chamfer_distance: {name}_lengths"), normals)
    return _Cloud(cloud.points_padded(), cloud.num_points_per_cloud(), cloud.normals_padded())


def _terms(source: _Cloud, target: _Cloud, found: tuple[Tensor, Tensor], abs_cosine: bool) -> list[Tensor]:
    """Each source point's distance to the target and, if both have normals, their cosine distance."""
    distances, idx = found
    if source.normals is None or target.normals is None:
        return [distances.squeeze(2)]
    matched = _search.gather(target.normals, idx).squeeze(2)
    cosines = functional.cosine_similarity(source.normals, matched, dim=2, eps=1e-6)
    turns = 1 - (cosines.abs() if abs_cosine else cosines)
    if source.lengths is not None:
        turns = turns.masked_fill(_search.beyond(source.lengths, turns.shape[1]), 0)
    return [distances.squeeze(2), turns]


def _over_points(terms: Tensor, source: _Cloud, weights: Tensor | None, reduction: str | None) -> Tensor:
    if weights is not None:
        terms = terms * weights.to(terms).unsqueeze(1)
    if reduction is None:
        return terms
    if reduction == "max" and terms.shape[1] > 0:
        return terms.max(dim=1).values
    if reduction == "mean":
        return terms.sum(dim=1) / (
            max(terms.shape[1], 1) if source.lengths is None else source.lengths.clamp(min=1)
        )
    return terms.sum(dim=1)


def _combined(
    directions: list[Tensor], weights: Tensor | None, point_reduction: str | None, batch_reduction: str | None
) -> _Loss:
    loss = directions[0]
    if len(directions) == 2:
        if point_reduction is None:
            return loss, directions[1]
        loss = torch.maximum(loss, directions[1]) if point_reduction == "max" else loss + directions[1]
    if batch_reduction != "mean":
        return loss if batch_reduction is None else loss.sum()
    if weights is None:
        return loss.sum() / max(loss.shape[0], 1)
    total = weights.to(loss).sum()
    return loss.sum() / torch.where(total == 0, 1, total)


@checked
def chamfer_distance(
    x: _Queries | Pointclouds,
    y: _Points | Pointclouds,
    x_lengths: _Lengths | None = None,
    y_lengths: _Lengths | None = None,
    x_normals: Annotated[Tensor, "[N,P1,U] float"] | None = None,
    y_normals: Annotated[Tensor, "[N,P2,U] float"] | None = None,
    weights: Annotated[Tensor, "[N]"] | None = None,
    batch_reduction: Literal["mean", "sum"] | None = "mean",
    point_reduction: Literal["mean", "sum", "max"] | None = "mean",
    norm: Literal[1, 2] = 2,
    single_directional: bool = False,
    abs_cosine: bool = True,
) -> tuple[_Loss, _Loss | None]:
    """The chamfer distance, and the cosine distance of the matched normals if both clouds have them.

    If the points are not reduced, each is a pair of [N,P1] and [N,P2], or only the first for one direction.
    """
    if point_reduction is None and batch_reduction is not None:
        raise ValueError("chamfer_distance: batch_reduction must be None if point_reduction is None")
    if point_reduction == "max" and (x_normals is not None or y_normals is not None):
        raise ValueError("chamfer_distance: x_normals and y_normals must be None if point_reduction is 'max'")
    first, second = _cloud(x, x_lengths, x_normals, "x"), _cloud(y, y_lengths, y_normals, "y")
    if first.points.shape[::2] != second.points.shape[::2]:
        raise ValueError(
            "chamfer_distance: y must have the batch size and the dimension of x, "
            f"which is {list(first.points.shape)}, not {list(second.points.shape)}"
        )
    if weights is not None:
        if weights.shape[0] != first.points.shape[0]:
            raise ValueError(
                f"chamfer_distance: weights must be [N], where N is {first.points.shape[0]} in x"
            )
        require(weights >= 0, "chamfer_distance: weights must be 0 or more")
    if single_directional:
        searches = [_search.nearest(second.points, first.points, 1, second.lengths, first.lengths, norm)]
    else:
        searches = _search.nearest_both_ways(first.points, second.points, first.lengths, second.lengths, norm)
    directions = [
        [
            _over_points(terms, source, weights, point_reduction)
            for terms in _terms(source, target, found, abs_cosine)
        ]
        for source, target, found in zip((first, second), (second, first), searches, strict=False)
    ]
    loss = _combined([each[0] for each in directions], weights, point_reduction, batch_reduction)
    if len(directions[0]) == 1 or point_reduction == "max":
        return loss, None
    return loss, _combined([each[1] for each in directions], weights, point_reduction, batch_reduction)
