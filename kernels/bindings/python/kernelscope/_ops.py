"""The ops as typed functions. docs/ops.md defines each."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, NamedTuple, cast

import torch
from torch import Tensor

from . import _packed
from ._arguments import Count, checked
from ._library import ops
from ._packed import as_int64 as _sizes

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
    "fused_deform_attn",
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
_Offsets = Annotated[Tensor, "[B+1] integer"]
_Batch = Annotated[Tensor, "[N] integer"]
_QueryBatch = Annotated[Tensor, "[S] integer"]


def _refuse_lengths(function: str, *lengths: Tensor | None) -> None:
    if any(each is not None for each in lengths):
        raise ValueError(f"{function}: lengths are for padded batches, and cannot be given with a packed one")


@checked
def fps(
    points: Tensor,
    samples: int | None = None,
    lengths: Tensor | None = None,
    start: int = 0,
    index_type: IndexType = "int64",
    *,
    ratio: float | None = None,
    offsets: _Offsets | None = None,
    batch: _Batch | None = None,
    batch_size: Count | None = None,
    max_length: Count | None = None,
) -> Tensor:
    """Farthest point sampling: `points` [B,N,3] give indices [B,samples].

    Packed `points` [N,3], with `offsets` [B+1] or a sorted `batch` [N], give their rows [B,samples]. With
    `ratio` instead of `samples`, each cloud of n gives ceil(ratio * n) rows, one cloud after another.
    `max_length`, a bound on every cloud's length, saves a few launches.
    """
    if (samples is None) == (ratio is None):
        raise ValueError("fps: give either samples or ratio")
    if ratio is None and offsets is None and batch is None:
        return cast(Tensor, ops.fps.default(points, samples, _sizes(lengths, points), start, index_type))
    _refuse_lengths("fps", lengths)
    division = _packed.divide("fps", "", points, offsets, batch)
    if start < 0:
        raise ValueError(f"fps: start must be 0 or more, not {start}")
    if samples is None:
        clouds = batch_size if offsets is None else _packed.count_clouds("fps", batch_size, division)
        picks = _packed.farthest(
            points, division.name, division.offsets, division.batch, clouds, ratio, None, start
        )
        return picks if index_type == "int64" else picks.int()
    if samples < 1:
        raise ValueError(f"fps: samples must be 1 or more, not {samples}")
    clouds = _packed.count_clouds("fps", batch_size, division)
    sizes = clouds, 0, clouds * samples, max_length or 0
    picks, summary = ops.packed_fps.default(
        points.float(), *sizes, division.offsets, division.batch, None, start, 0, index_type
    )
    _packed.require_valid("fps", summary, clouds, division)
    return picks.view(clouds, samples)


def _search_packed(
    function: str,
    points: Tensor,
    queries: Tensor,
    given: tuple[Tensor | None, ...],
    batch_size: int | None,
    **settings: Any,
) -> tuple[Tensor, Tensor]:
    """`given` holds offsets, batch, query_offsets and query_batch."""
    sides = (
        _packed.divide(function, "", points, given[0], given[1]),
        _packed.divide(function, "query_", queries, given[2], given[3]),
    )
    if any(side.offsets is None and side.batch is None for side in sides):
        raise ValueError(
            f"{function}: a packed batch needs offsets or batch, and query_offsets or query_batch"
        )
    clouds = _packed.count_clouds(function, batch_size, *sides)
    op = ops.packed_knn.default if function == "knn" else ops.packed_ball_query.default
    first, second, summary = op(
        points.float(),
        queries.float(),
        clouds,
        offsets=sides[0].offsets,
        batch=sides[0].batch,
        query_offsets=sides[1].offsets,
        query_batch=sides[1].batch,
        **settings,
    )
    _packed.require_valid(function, summary, clouds, *sides)
    return first, second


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
    *,
    offsets: _Offsets | None = None,
    query_offsets: _Offsets | None = None,
    batch: _Batch | None = None,
    query_batch: _QueryBatch | None = None,
    batch_size: Count | None = None,
) -> tuple[Tensor, Tensor]:
    """The first points within `radius` of `queries` [B,S,3]: indices [B,S,neighbours], and counts [B,S].

    Packed `points` [N,3] and `queries` [S,3] each need offsets [B+1] or a sorted batch vector. They give rows
    of `points` [S,neighbours], and counts [S].
    """
    given = offsets, batch, query_offsets, query_batch
    if any(each is not None for each in given):
        _refuse_lengths("ball_query", lengths, query_lengths)
        settings = {"radius": radius, "neighbours": neighbours, "padding": padding, "index_type": index_type}
        return _search_packed("ball_query", points, queries, given, batch_size, **settings)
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
    *,
    offsets: _Offsets | None = None,
    query_offsets: _Offsets | None = None,
    batch: _Batch | None = None,
    query_batch: _QueryBatch | None = None,
    batch_size: Count | None = None,
) -> tuple[Tensor, Tensor]:
    """The nearest points to `queries` [B,S,3]: squared distances and indices [B,S,neighbours].

    Packed batches are as in `ball_query`, and give distances and rows of `points` [S,neighbours].
    """
    given = offsets, batch, query_offsets, query_batch
    if any(each is not None for each in given):
        _refuse_lengths("knn", lengths, query_lengths)
        return _search_packed(
            "knn", points, queries, given, batch_size, neighbours=neighbours, index_type=index_type
        )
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
def fused_deform_attn(
    value: Tensor,
    shapes: Tensor,
    references: Tensor,
    offsets: Tensor,
    logits: Tensor,
    starts: Tensor | None = None,
) -> Tensor:
    """`ms_deform_attn`, weighted by the softmax of `logits` [B,Q,heads,L,K] over the levels and points.

    `offsets` [B,Q,heads,L,K,2] count a level's pixels from the points `references` [B,Q,L,2]. From boxes
    [B,Q,L,4], an offset of K reaches the edge. The offsets and logits have the value's dtype.
    """
    found = ops.fused_deform_attn.default(
        value, _sizes(shapes, value), references.float(), offsets, logits, _sizes(starts, value)
    )
    return cast(Tensor, found)


@checked
def correlation(
    left: Tensor, right: Tensor, disparities: int, groups: int = 1, *, normalize: bool = False
) -> Tensor:
    """The cost volume [B,groups,disparities,H,W] of two maps [B,C,H,W].

    Each element is the mean of the products of a group's channels. With `normalize`, those channels are first
    scaled to unit length and the products are summed, as in FoundationStereo's `build_gwc_volume`.
    """
    op = ops.normalized_correlation if normalize else ops.correlation
    return cast(Tensor, op.default(left, right, disparities, groups))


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
