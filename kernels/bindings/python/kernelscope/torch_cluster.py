"""Replaces torch_cluster's sampling and neighbour searches, on packed batches with sorted batch vectors.

`num_workers` is never read: on the CPU, the kernels use PyTorch's threads.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

import torch
from torch import Tensor

from . import _packed, _search
from ._arguments import Count, Radius, checked

_Batch = Annotated[Tensor, "[N] integer"]
_QueryBatch = Annotated[Tensor, "[M] integer"]
_Neighbours = Annotated[int, 0]
_Flow = Literal["source_to_target", "target_to_source"]
#: In the place of a radius.
_NEAREST = -1.0


def _rows(function: str, name: str, points: Tensor, batch: Tensor | None) -> Tensor:
    """`points` as [N,F]."""
    if points.dim() not in (1, 2):
        raise ValueError(f"{function}: {name} must be [N,F] or [N], not {list(points.shape)}")
    if batch is not None and batch.shape[0] != points.shape[0]:
        raise ValueError(
            f"{function}: the batch vector of {name} must have one entry for each of its {points.shape[0]} "
            f"points, not {batch.shape[0]}"
        )
    return points.unsqueeze(1) if points.dim() == 1 else points


def _directions(points: Tensor) -> Tensor:
    """The cosine distance is half the squared distance between unit vectors."""
    points = _search.widened(points.detach())
    return points / points.norm(dim=1, keepdim=True)


def _between(
    function: str, x: Tensor, y: Tensor, batch_x: Tensor | None, batch_y: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Both sides as [N,F]."""
    x, y = _rows(function, "x", x, batch_x), _rows(function, "y", y, batch_y)
    if x.shape[1] != y.shape[1] and x.numel() > 0 and y.numel() > 0:
        raise ValueError(f"{function}: y must have the {x.shape[1]} features of x, not {y.shape[1]}")
    if x.device != y.device:
        raise ValueError(f"{function}: y is on {y.device}, but x is on {x.device}")
    return x, y


@checked
def fps(
    src: Tensor,
    batch: _Batch | None = None,
    ratio: Tensor | float | None = None,
    random_start: bool = True,
    batch_size: Count | None = None,
    ptr: Annotated[Tensor, "[B+1] integer"] | Sequence[int] | None = None,
) -> Tensor:
    """The rows of `src` [N,F] that farthest point sampling picks: ceil(ratio * n) from each cloud of n.

    `ratio` is 0.5 by default, and a tensor may hold one for each cloud. `ptr` takes precedence over `batch`.
    """
    src = _rows("fps", "src", src.flatten(1) if src.dim() > 2 else src, batch if ptr is None else None)
    division: tuple[str, Tensor | None, Tensor | None, int | None]
    if ptr is None:
        division = "batch", None, _packed.as_int64(batch, src), batch_size
    else:
        division = "ptr", ptr if isinstance(ptr, Tensor) else torch.tensor(ptr, device="cpu"), None, None
    amount = (0.0, ratio) if isinstance(ratio, Tensor) else (0.5 if ratio is None else ratio, None)
    return _packed.farthest(src, *division, *amount, None if random_start else 0)


@checked
def knn(
    x: Tensor,
    y: Tensor,
    k: _Neighbours,
    batch_x: _Batch | None = None,
    batch_y: _QueryBatch | None = None,
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: Count | None = None,
) -> Tensor:
    """The pairs [2,E] of each row of `y` and its `k` nearest rows of `x`, nearest first."""
    x, y = _between("knn", x, y, batch_x, batch_y)
    if cosine:
        x, y = _directions(x), _directions(y)
    return _packed.edges(x, y, batch_x, batch_y, batch_size, k, _NEAREST, False, False, "knn")


@checked
def radius(
    x: Tensor,
    y: Tensor,
    r: Radius,
    batch_x: _Batch | None = None,
    batch_y: _QueryBatch | None = None,
    max_num_neighbors: _Neighbours = 32,
    num_workers: int = 1,
    batch_size: Count | None = None,
    ignore_same_index: bool = False,
) -> Tensor:
    """The pairs [2,E] of each row of `y` and the first rows of `x` that are closer to it than `r`."""
    x, y = _between("radius", x, y, batch_x, batch_y)
    return _packed.edges(
        x, y, batch_x, batch_y, batch_size, max_num_neighbors, r, ignore_same_index, False, "radius"
    )


@checked
def knn_graph(
    x: Tensor,
    k: _Neighbours,
    batch: _Batch | None = None,
    loop: bool = False,
    flow: _Flow = "source_to_target",
    cosine: bool = False,
    num_workers: int = 1,
    batch_size: Count | None = None,
) -> Tensor:
    """The edges [2,E] from each point's `k` nearest to that point, or the other way by `flow`."""
    x = _rows("knn_graph", "x", x, batch)
    x = _directions(x) if cosine else x
    inward = flow == "source_to_target"
    return _packed.edges(x, None, batch, None, batch_size, k, _NEAREST, not loop, inward, "knn_graph")


@checked
def radius_graph(
    x: Tensor,
    r: Radius,
    batch: _Batch | None = None,
    loop: bool = False,
    max_num_neighbors: _Neighbours = 32,
    flow: _Flow = "source_to_target",
    num_workers: int = 1,
    batch_size: Count | None = None,
) -> Tensor:
    """The edges [2,E] from the first points closer than `r` to each point, or the other way by `flow`."""
    x = _rows("radius_graph", "x", x, batch)
    inward = flow == "source_to_target"
    return _packed.edges(
        x, None, batch, None, batch_size, max_num_neighbors, r, not loop, inward, "radius_graph"
    )
