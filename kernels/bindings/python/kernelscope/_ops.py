"""The ops as typed functions. docs/ops.md defines each."""

from collections.abc import Iterable
from typing import Annotated, Literal, NamedTuple, cast

import torch
from torch import Tensor

from ._arguments import Count, checked
from ._library import ops

__all__ = [
    "Voxels",
    "ball_query",
    "bev_cells",
    "bev_pool",
    "bias_act",
    "chamfer",
    "corr_lookup",
    "correlation",
    "downsample",
    "fps",
    "group_channels_first",
    "group_points",
    "interpolate_channels_first",
    "knn",
    "ms_deform_attn",
    "set_abstraction",
    "three_interpolate",
    "voxelize",
]

IndexType = Literal["int64", "int32"]


def _sizes(sizes: Tensor | None, like: Tensor) -> Tensor | None:
    """Lengths and shapes are often int32, or on the CPU."""
    if sizes is None or sizes.is_floating_point():
        return sizes
    return sizes.to(like.device, torch.int64)


@checked
def fps(
    points: Tensor,
    samples: int,
    lengths: Tensor | None = None,
    start: int = 0,
    index_type: IndexType = "int64",
) -> Tensor:
    """Farthest point sampling: `points` [B,N,3] give indices [B,samples]."""
    return cast(Tensor, ops.fps.default(points, samples, _sizes(lengths, points), start, index_type))


@checked
def ball_query(
    points: Tensor,
    queries: Tensor,
    radius: float,
    neighbours: int,
    lengths: Tensor | None = None,
    query_lengths: Tensor | None = None,
    padding: Literal["first", "minus_one"] = "first",
    index_type: IndexType = "int64",
) -> tuple[Tensor, Tensor]:
    """The first points within `radius` of `queries` [B,S,3]: indices [B,S,neighbours], and counts [B,S]."""
    sizes = _sizes(lengths, points), _sizes(query_lengths, points)
    found = ops.ball_query.default(points, queries, radius, neighbours, *sizes, padding, index_type)
    return cast(tuple[Tensor, Tensor], found)


@checked
def knn(
    points: Tensor,
    queries: Tensor,
    neighbours: int,
    lengths: Tensor | None = None,
    query_lengths: Tensor | None = None,
    index_type: IndexType = "int64",
) -> tuple[Tensor, Tensor]:
    """The nearest points to `queries` [B,S,3]: squared distances and indices [B,S,neighbours]."""
    sizes = _sizes(lengths, points), _sizes(query_lengths, points)
    return cast(tuple[Tensor, Tensor], ops.knn.default(points, queries, neighbours, *sizes, index_type))


@checked
def group_points(features: Tensor, indices: Tensor, centres: Tensor | None = None) -> Tensor:
    """`features` [B,N,C] at `indices` [B,S,K], as [B,S,K,C], less `centres` [B,S,3] in the first channels."""
    return cast(Tensor, ops.group_points.default(features, indices, centres))


@checked
def three_interpolate(
    known: Tensor,
    queries: Tensor,
    features: Tensor,
    lengths: Tensor | None = None,
    query_lengths: Tensor | None = None,
) -> Tensor:
    """`features` [B,M,C] of `known` [B,M,3], blended from the three nearest to each of `queries` [B,N,3]."""
    sizes = _sizes(lengths, known), _sizes(query_lengths, known)
    return cast(Tensor, ops.three_interpolate.default(known, queries, features, *sizes, "int32")[0])


@checked
def group_channels_first(features: Tensor, indices: Tensor) -> Tensor:
    """`features` [B,C,N] at `indices` [B,S,K], as [B,C,S,K]."""
    return cast(Tensor, ops.group_channels_first.default(features, indices))


@checked
def interpolate_channels_first(features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    """`features` [B,C,M] at `indices` [B,N,3], summed by the float32 `weights` [B,N,3], as [B,C,N]."""
    return cast(Tensor, ops.interpolate_channels_first.default(features, indices, weights))


@checked
def set_abstraction(
    points: Tensor,
    layers: Iterable[Tensor],
    radius: float,
    neighbours: int,
    samples: int,
    features: Tensor | None = None,
    lengths: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """PointNet++'s layer: pooled features and centres.

    Each of the three `layers` is [inputs + 1, outputs], with its bias last.
    """
    layers = tuple(layers)
    if len(layers) != 3:
        raise ValueError(f"set_abstraction: layers must be three tensors, not {len(layers)}")
    first, second, third = layers
    found = ops.set_abstraction.default(
        points, first, second, third, radius, neighbours, samples, features, _sizes(lengths, points)
    )
    return cast(tuple[Tensor, Tensor], found)


@checked
def chamfer(
    points: Tensor,
    targets: Tensor,
    lengths: Tensor | None = None,
    target_lengths: Tensor | None = None,
    index_type: IndexType = "int64",
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The nearest of `targets` [B,M,3] to each of `points` [B,N,3], and the reverse.

    It returns the squared distances [B,N] and [B,M], and then the indices. Padding gets 0 and -1.
    """
    sizes = _sizes(lengths, points), _sizes(target_lengths, points)
    found = ops.chamfer.default(points, targets, *sizes, index_type)
    return cast(tuple[Tensor, Tensor, Tensor, Tensor], found)


class Voxels(NamedTuple):
    """What `voxelize` returns. Unused slots hold 0, or -1 in `coordinates` and `indices`."""

    #: [B,max_voxels,max_points,C]: each voxel's first points.
    voxels: Tensor
    #: [B,max_voxels,3]: each voxel's cell, as z, y and x.
    coordinates: Tensor
    #: [B,max_voxels]: the number of points that each voxel keeps.
    counts: Tensor
    #: [B]: the number of voxels in each cloud.
    voxel_counts: Tensor
    #: [B,max_voxels,C]: the mean of the points that each voxel keeps.
    means: Tensor
    #: [B,max_voxels,max_points]: the indices of those points.
    indices: Tensor
    #: [B,N]: each point's voxel, or -1 if it is outside the range or its voxel is dropped.
    point_voxels: Tensor


@checked
def voxelize(
    points: Annotated[Tensor, "[B,N,C] float"],
    voxel_size: Iterable[float],
    point_cloud_range: Iterable[float],
    max_points: int,
    max_voxels: int,
    lengths: Tensor | None = None,
) -> Voxels:
    """The first `max_voxels` voxels of `points`, whose first three channels are x, y and z.

    `voxel_size` is along x, y and z. `point_cloud_range` is their three minima, and then their maxima.
    """
    if points.shape[-1] < 3:
        raise ValueError(f"voxelize: points must have 3 channels or more, not {points.shape[-1]}")
    sides, bounds = [float(side) for side in voxel_size], [float(bound) for bound in point_cloud_range]
    for name, values, count in (("voxel_size", sides, 3), ("point_cloud_range", bounds, 6)):
        if len(values) != count:
            raise ValueError(f"voxelize: {name} must be {count} numbers, not {len(values)}")
    grid, sizes = (*sides, *bounds), _sizes(lengths, points)
    return Voxels(
        *ops.voxelize.default(points.detach()[..., :3], points, max_points, max_voxels, *grid, sizes)
    )


@checked
def ms_deform_attn(
    value: Tensor, shapes: Tensor, locations: Tensor, weights: Tensor, starts: Tensor | None = None
) -> Tensor:
    """Deformable attention: `value` [B,P,heads,C] sampled at `locations` [B,Q,heads,L,K,2], as [B,Q,heads*C].

    The levels, whose `shapes` are [L,2], begin at the pixels `starts` [L]. By default they follow each other,
    and fill P. On a GPU, levels that do not fit fail a device-side assertion.
    """
    found = ops.ms_deform_attn.default(
        value, _sizes(shapes, value), locations.float(), weights.float(), _sizes(starts, value)
    )
    return cast(Tensor, found)


@checked
def correlation(left: Tensor, right: Tensor, disparities: int, groups: int = 1) -> Tensor:
    """The cost volume [B,groups,disparities,H,W] of two maps [B,C,H,W]."""
    return cast(Tensor, ops.correlation.default(left, right, disparities, groups))


@checked
def corr_lookup(volume: Tensor, coordinates: Tensor, levels: int = 4, radius: int = 4) -> Tensor:
    """Linear samples of the pyramid of `volume` [B,H,W,C,D], around `coordinates` [B,H,W] along D.

    The result is [B,levels*C*(2*radius+1),H,W]. A volume [B,H,W,D] has one channel. The kernel pools the
    coarser levels as it reads, so no pyramid is stored.
    """
    rows = volume.unsqueeze(3) if volume.dim() == 4 else volume
    samples: Tensor = ops.corr_lookup.default(rows, coordinates.float(), levels, radius)
    return samples.flatten(1, 3)


@checked
def downsample(disparity: Tensor, labels: Tensor) -> Tensor:
    """Up to four modes of `disparity` [B,H,W] per 8 x 8 block, by int32 superpixel `labels`. No gradient."""
    return cast(Tensor, ops.downsample.default(disparity.detach(), labels))


@checked
def bev_cells(
    places: Annotated[Tensor, "[...,2]"],
    grid_height: Count,
    grid_width: Count,
    rule: Literal["floor", "bevfusion"] = "floor",
) -> Tensor:
    """The cells for `bev_pool`, from `places` [...,2]: x and y in cells.

    The rule `bevfusion` only truncates toward zero. For its z bounds and grid, use `kernelscope.bevfusion`.
    """
    x, y = (places.floor() if rule == "floor" else places.trunc()).unbind(-1)
    inside = (x >= 0) & (x < grid_width) & (y >= 0) & (y < grid_height)
    return torch.where(inside, y.int() * grid_width + x.int(), -1).int()


@checked
def bev_pool(depth: Tensor, features: Tensor, cells: Tensor, grid_height: int, grid_width: int) -> Tensor:
    """The sum of `depth` [B,cams,D,H,W] times `features` [B,cams,H,W,C] in each of `cells`, as [B,Y,X,C]."""
    if depth.is_cuda and torch.are_deterministic_algorithms_enabled():
        if not torch.is_deterministic_algorithms_warn_only_enabled():
            raise RuntimeError("bev_pool: on a GPU it adds with atomics, and has no deterministic form")
    return cast(Tensor, ops.bev_pool.default(depth, features, cells, grid_height, grid_width))


@checked
def bias_act(
    x: Tensor, bias: Tensor, activation: Literal["gelu", "gelu_tanh", "silu", "mish"] = "gelu"
) -> Tensor:
    """`activation(x + bias)`, for `x` [...,C] and `bias` [C]."""
    if x.dim() == 0:
        raise ValueError("bias_act: x must be [...,C], not []")
    rows = x if x.dim() == 3 else x.reshape(1, -1, x.shape[-1])
    y: Tensor = ops.bias_act.default(rows, bias, activation)
    return y if x.dim() == 3 else y.view(x.shape)
