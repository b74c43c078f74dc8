"""Replaces BEVFusion's pooling, whose grid has x before y and is also bounded in z."""

import math
from collections.abc import Sequence
from typing import Annotated

import torch
from torch import Tensor

from . import _ops
from ._arguments import Count, checked


def _cells(places: Sequence[Tensor], sizes: Sequence[int]) -> Tensor:
    """The row-major cell of each point from its whole-numbered place on each axis, or -1 outside the grid."""
    # On a GPU, a cast costs as much as three other passes, so the sum stays in a float that holds it exactly.
    exact = torch.float32 if math.prod(sizes) <= 2**24 else torch.float64
    cells, *others = (place.to(exact) for place in places)
    is_outside = cells.clamp(0, sizes[0] - 1) != cells
    for place, size in zip(others, sizes[1:], strict=True):
        cells = place.add(cells, alpha=size)
        is_outside = is_outside | (place.clamp(0, size - 1) != place)
    return cells.masked_fill(is_outside, -1).int()


def _pool(depth: Tensor, features: Tensor, cells: Tensor, sizes: Sequence[int]) -> Tensor:
    """As the op `bev_pool`, into a grid [B,*sizes,C]. It ignores autocast, as BEVFusion's does."""
    batch, channels, count = depth.shape[0], features.shape[4], math.prod(sizes)
    if count > 2**30:
        raise ValueError(f"bev_pool: the grid must have at most 2^30 cells, not {count}")
    dtype = torch.promote_types(depth.dtype, features.dtype)
    must_repeat = depth.is_cuda and torch.are_deterministic_algorithms_enabled()
    if dtype != torch.float64 and depth.numel() > 0 and channels > 0 and not must_repeat:
        with torch.autocast(depth.device.type, enabled=False):
            pooled = _ops.bev_pool(depth.to(dtype), features.to(dtype), cells, count // sizes[-1], sizes[-1])
        return pooled.view(batch, *sizes, channels)
    wide = torch.promote_types(dtype, torch.float32)
    products = depth.to(wide).unsqueeze(5) * features.to(wide).unsqueeze(2)
    # Each batch item has one more row, for the points that are dropped.
    firsts = torch.arange(batch, device=cells.device).view(-1, 1, 1, 1, 1) * (count + 1)
    rows = torch.where(cells < 0, count, cells) + firsts
    sums = products.new_zeros(batch * (count + 1), channels).index_add(
        0, rows.flatten(), products.flatten(0, 4)
    )
    return sums.view(batch, count + 1, channels)[:, :count].unflatten(1, tuple(sizes)).to(dtype)


@checked
def bev_pool(
    feats: Annotated[Tensor, "[n,C] float"],
    coords: Annotated[Tensor, "[n,4] integer"],
    B: Count,
    D: Count,
    H: Count,
    W: Count,
) -> Tensor:
    """Sums `feats` at `coords`, which are x, y, z and the batch item, into [B,C,D,H,W].

    H is the grid's length along x, W along y and D along z. A point outside the grid is dropped.
    """
    sizes = [int(B), int(D), int(H), int(W)]
    x, y, z, item = coords.to(feats.device).unbind(1)
    cells = _cells([item, z, x, y], sizes)[None, None, None, None]
    pooled = _pool(torch.ones_like(cells, dtype=feats.dtype), feats[None, None, None], cells, sizes)
    return pooled.squeeze(0).permute(0, 4, 1, 2, 3).contiguous()


@checked
def lift_and_pool(
    depth: Annotated[Tensor, "[B,N,D,H,W] float"],
    features: Annotated[Tensor, "[B,N,C,H,W] float"],
    geom_feats: Annotated[Tensor, "[B,N,D,H,W,3] float"],
    dx: Annotated[Tensor, "[3] float"],
    bx: Annotated[Tensor, "[3] float"],
    nx: Annotated[Tensor, "[3] integer"] | Sequence[int],
) -> Tensor:
    """What a view transform's `bev_pool` method gives for depth times features, without making that product.

    `geom_feats` are the points in metres. Along x, y and z, `dx` is a cell's size, `bx` the first cell's
    centre and `nx` the number of cells. The result is [B,Z*C,X,Y]. Reading `nx` from a GPU synchronises.
    """
    sizes = nx.tolist() if isinstance(nx, Tensor) else list(nx)
    if len(sizes) != 3 or min(sizes) < 1:
        raise ValueError(f"lift_and_pool: nx must be three sizes of 1 or more, not {sizes}")
    # Truncation also keeps the points that lie less than one cell below a lower bound.
    axes = zip(geom_feats.detach().unbind(5), (bx - dx / 2).split(1), dx.split(1), strict=True)
    x, y, z = ((metres - low).div(step, rounding_mode="trunc") for metres, low, step in axes)
    grid = [sizes[2], sizes[0], sizes[1]]
    pooled = _pool(depth, features.permute(0, 1, 3, 4, 2), _cells([z, x, y], grid), grid)
    return pooled.permute(0, 1, 4, 2, 3).flatten(1, 2).contiguous()
