"""Sampling and searching in packed batches [N,3], on the launchers of kernels/ops/packed.

Each of those checks its offsets or batch vectors on the device, and returns a summary. A function that has to
wait for a size reads that summary, and raises an error for a fault. Any other asserts on it.
Under `torch.compile`, `farthest` and `edges` are each one opaque op.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor

from . import _search
from ._library import ops

# The entries of a summary, and the bits of its faults, as in kernels/ops/packed/tables.h.
_IS_VALID, _FAULTS, _CLOUDS, _LONGEST, _TOTAL = range(5)
_UNSORTED, _OUT_OF_RANGE, _BITS_PER_DIVISION = 1, 2, 2

#: Without a batch size, a call first assumes this many clouds, of which the last may be empty. The summary
#: says if there are more, so only then does the number of clouds cost a synchronisation of its own.
ASSUMED_CLOUDS = 256
#: From this many slots on, a table of neighbours is narrowed to the longest cloud, which synchronises.
LARGE_TABLE = 1 << 24
#: A smaller ratio gives the same samples, but may be zero in float32.
_LEAST_RATIO = 2.0**-30


class Division(NamedTuple):
    """The offsets or the batch vector of a tensor's rows, and the name of that argument."""

    name: str
    rows: int
    offsets: Tensor | None
    batch: Tensor | None

    def rule(self, faults: int, clouds: int) -> str:
        if self.offsets is not None:
            return f"{self.name} must be sorted offsets from 0 to {self.rows}"
        return f"{self.name} must " + (
            "be sorted" if faults & _UNSORTED else f"hold values from 0 to {clouds - 1}"
        )


def as_int64(values: Tensor | None, like: Tensor) -> Tensor | None:
    """Lengths, offsets and shapes are often int32, or on the CPU."""
    if values is None or values.is_floating_point():
        return values
    return values.to(like.device, torch.int64)


def divide(
    function: str, prefix: str, points: Tensor, offsets: Tensor | None, batch: Tensor | None
) -> Division:
    """Checks the shapes of a public function's arguments `offsets` and `batch`, whose names have `prefix`."""
    rows, name = "queries" if prefix else "points", prefix + ("batch" if offsets is None else "offsets")
    if points.dim() != 2 or points.shape[1] != 3:
        raise ValueError(f"{function}: {rows} must be [N,3] in a packed batch, not {list(points.shape)}")
    if points.dtype not in (torch.float32, torch.float16, torch.bfloat16):
        raise TypeError(f"{function}: {rows} must be float32, float16 or bfloat16, not {points.dtype}")
    if offsets is not None and batch is not None:
        raise ValueError(f"{function}: give {prefix}offsets or {prefix}batch, not both")
    if offsets is not None and offsets.shape[0] < 2:
        raise ValueError(
            f"{function}: {name} must have one entry more than there are clouds, and at least two"
        )
    if batch is not None and not torch.compiler.is_compiling() and batch.shape[0] != points.shape[0]:
        raise ValueError(
            f"{function}: {name} must have one entry for each of the {points.shape[0]} {rows}, "
            f"not {batch.shape[0]}"
        )
    return Division(name, points.shape[0], as_int64(offsets, points), as_int64(batch, points))


def count_clouds(function: str, batch_size: int | None, *divisions: Division) -> int:
    """It synchronises if only batch vectors can tell."""
    counts = [(each.name, each.offsets.shape[0] - 1) for each in divisions if each.offsets is not None]
    counts += [] if batch_size is None else [("batch_size", batch_size)]
    for name, count in counts[1:]:
        if count != counts[0][1]:
            raise ValueError(
                f"{function}: {name} gives {count} clouds, but {counts[0][0]} gives {counts[0][1]}"
            )
    if counts:
        return cast(int, counts[0][1])
    # An empty slice sums to zero, so a batch vector without rows gives one cloud.
    lasts = [each.batch[-1:].sum() for each in divisions if each.batch is not None]
    return cast(int, torch.stack(lasts).max().clamp(min=0).item()) + 1 if lasts else 1


def _raise_for(function: str, faults: int, clouds: int, divisions: tuple[Division, ...]) -> None:
    for division in divisions:
        if faults & (_UNSORTED | _OUT_OF_RANGE):
            raise ValueError(f"{function}: {division.rule(faults, clouds)}")
        faults >>= _BITS_PER_DIVISION
    if faults:
        raise ValueError(f"{function}: max_length must be at least the length of the longest cloud")


def require_valid(function: str, summary: Tensor, clouds: int, *divisions: Division) -> None:
    """On a GPU, a fault is a device-side assertion, so that nothing synchronises."""
    if summary.is_cpu and not torch.compiler.is_compiling():
        _raise_for(function, int(summary[_FAULTS]), clouds, divisions)
    else:
        names = " and ".join([each.name for each in divisions])
        torch._assert_async(
            summary[_IS_VALID], f"{function}: {names} must be sorted, and fit the sizes given"
        )


def _await_summary(
    function: str, launch: Callable[[int], Tensor], clouds: int | None, *divisions: Division
) -> list[int]:
    """The summary that `launch(clouds)` returns, once it has had room for all clouds."""
    summary: list[int] = launch(clouds or ASSUMED_CLOUDS).tolist()
    if clouds is None and summary[_CLOUDS] > ASSUMED_CLOUDS:
        summary = launch(summary[_CLOUDS]).tolist()
    if summary[_FAULTS]:
        _raise_for(function, summary[_FAULTS], clouds or max(summary[_CLOUDS], 1), divisions)
    return summary


def _measure(
    function: str, points: Tensor, division: Division, clouds: int | None, ratio: float
) -> list[int]:
    def launch(count: int) -> Any:
        return ops.packed_sizes.default(points, count, ratio, division.offsets, division.batch)

    return _await_summary(function, launch, clouds, division)


def _bounds(function: str, division: Division, clouds: int | None) -> list[int]:
    """The offsets on the host. Given ones may leave rows out at both ends."""
    if division.offsets is not None:
        bounds: list[int] = division.offsets.tolist()
        if len(bounds) < 2 or bounds != sorted(bounds) or bounds[0] < 0 or bounds[-1] > division.rows:
            raise ValueError(f"{function}: {division.rule(0, 0)}, and at least two")
        return bounds
    if division.batch is None:
        return [0, division.rows]
    batch, clouds = division.batch.contiguous(), count_clouds(function, clouds, division)
    starts = torch.searchsorted(batch, torch.arange(clouds + 1, device=batch.device))
    descents, *bounds = torch.cat([(batch[1:] < batch[:-1]).sum()[None], starts]).tolist()
    if descents > 0 or bounds[0] != 0 or bounds[-1] != division.rows:
        _raise_for(function, _UNSORTED if descents > 0 else _OUT_OF_RANGE, clouds, (division,))
    return bounds


def _alike(device: torch.device, *sides: list[int]) -> list[list[Tensor]]:
    """The rows [clouds,length] of each side, for each set of clouds with the same lengths, above zero."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for cloud in range(len(sides[0]) - 1):
        groups.setdefault(tuple(side[cloud + 1] - side[cloud] for side in sides), []).append(cloud)
    return [
        [
            torch.tensor([[side[cloud]] for cloud in clouds], device=device)
            + torch.arange(length, device=device)
            for side, length in zip(sides, lengths, strict=True)
        ]
        for lengths, clouds in groups.items()
        if min(lengths) > 0
    ]


def _for_kernels(points: Tensor) -> Tensor | None:
    """`points` [N,F] as float32 [N,3], if that changes no distance."""
    if points.dtype is torch.float32 and points.shape[1] == 3:
        return points
    points = _search.widened(points)
    return _search.padded(points, 3, 0) if points.dtype is torch.float32 and points.shape[1] <= 3 else None


def _farthest_by_counts(src: Tensor, bounds: list[int], ratios: Tensor, start: int, seed: int) -> Tensor:
    """For ratios or offsets that the launcher does not take, and for points that the kernels do not."""
    lengths = [end - first for first, end in pairwise(bounds)]
    if len(ratios) not in (1, len(lengths)) or not ((ratios > 0) & (ratios <= 1)).all():
        raise ValueError(
            f"fps: ratio must be above 0 and at most 1, for all or for each of the {len(lengths)} clouds, "
            f"not {', '.join(f'{each:g}' for each in ratios.tolist())}"
        )
    sizes = torch.tensor(lengths, device="cpu")
    counts = (sizes * _search.widened(ratios)).ceil().long().minimum(sizes)
    slots = [0, *accumulate(counts.tolist())]
    if (points := _for_kernels(src[bounds[0] : bounds[-1]])) is not None:
        table = torch.cat([torch.tensor(bounds, device="cpu") - bounds[0], counts])
        offsets, counts = table.to(src.device, non_blocking=True).split([len(bounds), len(lengths)])
        found = ops.packed_fps.default(
            points, len(lengths), 0, slots[-1], max(lengths), offsets, None, counts, start, seed
        )
        return cast(Tensor, found[0] + bounds[0])
    picks = src.new_empty(slots[-1], dtype=torch.int64)
    for rows, places in _alike(src.device, bounds, slots):
        starts = torch.randint(rows.shape[1], rows.shape[:1], device=src.device) if seed else None
        picks[places] = rows.gather(1, _search.farthest(src[rows], places.shape[1], None, starts))
    return picks


def _farthest(
    src: Tensor,
    name: str,
    offsets: Tensor | None,
    batch: Tensor | None,
    clouds: int | None,
    ratio: float,
    ratios: Tensor | None,
    start: int | None,
) -> Tensor:
    """Samples ceil(ratio * n) rows of each cloud of n, or `ratios` of them. Without `start`, at random.

    `name` is that of `offsets` or `batch`, for errors. The name `ptr` allows rows that are in no cloud.
    """
    division = Division(name, src.shape[0], offsets, batch)
    seed = 0 if start is not None else int(torch.randint(1, 1 << 30, (), device="cpu"))
    points = _for_kernels(src)
    if points is None or ratios is not None or name == "ptr" or (offsets is None and batch is None):
        if ratios is None:
            ratios = torch.tensor(ratio, dtype=torch.promote_types(src.dtype, torch.float32), device="cpu")
        bounds = _bounds("fps", division, clouds)
        return _farthest_by_counts(src.detach(), bounds, ratios.detach().cpu().flatten(), start or 0, seed)
    if not 0 < ratio <= 1:
        raise ValueError(f"fps: ratio must be above 0 and at most 1, not {ratio:g}")
    ratio = max(ratio, _LEAST_RATIO)
    _, _, clouds, longest, total = _measure("fps", points, division, clouds, ratio)
    found = ops.packed_fps.default(
        points, clouds, ratio, total, longest, offsets, batch, None, start or 0, seed
    )
    return cast(Tensor, found[0])


def _plain_edges(
    x: Tensor, y: Tensor, bounds: list[list[int]], most: int, radius: float, skip_same: bool
) -> Tensor:
    most = min(most, max(end - first for first, end in pairwise(bounds[0]))) + skip_same
    table = x.new_full((len(y), most), -1, dtype=torch.int64)
    for rows, asking in _alike(x.device, *bounds):
        clouds = x[rows], y[asking]
        found = _search.nearest(*clouds, most)[1] if radius < 0 else _search.within(*clouds, radius, most)
        table[asking] = torch.where(found < 0, -1, found + rows[:, :1, None])
    if skip_same:
        # One more was found. Each row loses its own index, or else its last.
        passed = (table[:, :-1] == torch.arange(len(y), device=x.device).unsqueeze(1)).cumsum(dim=1) > 0
        table = torch.where(passed, table[:, 1:], table[:, :-1])
    query, slot = (table >= 0).nonzero(as_tuple=True)
    return torch.stack([query, table[query, slot]])


def _divisions(
    function: str, x: Tensor, y: Tensor | None, batch_x: Tensor | None, batch_y: Tensor | None
) -> tuple[Division, Division]:
    if y is None:
        division = Division("batch", x.shape[0], None, as_int64(batch_x, x))
        return division, division
    if (batch_x is None) != (batch_y is None):
        given = cast(Tensor, batch_y if batch_x is None else batch_x)
        if (given != given[0]).any():
            raise ValueError(f"{function}: batch_x and batch_y must both be given for more than one cloud")
        batch_x = batch_y = None
    return (
        Division("batch_x", x.shape[0], None, as_int64(batch_x, x)),
        Division("batch_y", y.shape[0], None, as_int64(batch_y, x)),
    )


def _edges(
    x: Tensor,
    y: Tensor | None,
    batch_x: Tensor | None,
    batch_y: Tensor | None,
    clouds: int | None,
    most: int,
    radius: float,
    skip_same: bool,
    points_first: bool,
    function: str,
) -> Tensor:
    """The first `most` within `radius`, or the nearest if that is negative. Without `y`, `x` searches itself.

    `function` is the caller's name, for errors.
    """
    asking = x if y is None else y
    if x.numel() == 0 or asking.numel() == 0 or most == 0:
        return x.new_empty((2, 0), dtype=torch.int64)
    of_x, of_y = divisions = _divisions(function, x, y, batch_x, batch_y)
    clouds = 1 if of_x.batch is None else clouds
    points = _for_kernels(x)
    queries = points if y is None else _for_kernels(y)
    if points is None or queries is None:
        clouds = count_clouds(function, clouds, *divisions)
        bounds = [_bounds(function, each, clouds) for each in divisions]
        found = _plain_edges(x.detach(), asking.detach(), bounds, most, radius, skip_same)
        return found.flip(0) if points_first else found
    most = min(most, of_x.rows)
    if most * of_y.rows >= LARGE_TABLE:
        most = min(most, _measure(function, points, of_x, clouds, 0)[_LONGEST])
    pairs = x

    def launch(count: int) -> Any:
        nonlocal pairs
        pairs, summary = ops.packed_edges.default(
            points, queries, count, most, radius, skip_same, points_first, None, of_x.batch, None, of_y.batch
        )
        return summary

    total = _await_summary(function, launch, clouds, of_x, of_y)[_TOTAL]
    found = pairs.as_strided((2, total), (max(total, 1), 1))
    # The launcher had room for a full table, which a view keeps alive. Lists on the CPU are often saved.
    return found.clone() if x.is_cpu or 4 * total < most * of_y.rows else found


def _fake_farthest(src: Tensor, name: str, *_others: Any) -> Tensor:
    # Tracing has imported this already, and it is slow to import.
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    # Every cloud that has a point gives a sample. Later ops, such as batch_norm, need to know that.
    least = 1 if name != "ptr" and statically_known_true(src.shape[0] > 0) else 0
    return src.new_empty(torch.library.get_ctx().new_dynamic_size(min=least), dtype=torch.int64)


def _fake_edges(x: Tensor, *_others: Any) -> Tensor:
    return x.new_empty((2, torch.library.get_ctx().new_dynamic_size()), dtype=torch.int64)


_library = torch.library.Library("kernelscope_packed", "DEF")
for _name, _function, _fake, _tags in (
    ("farthest", _farthest, _fake_farthest, (torch.Tag.nondeterministic_seeded,)),
    ("edges", _edges, _fake_edges, ()),
):
    _schema = torch.library.infer_schema(_function, mutates_args=(), op_name=_name)
    _library.define(_schema, tags=(torch.Tag.cudagraph_unsafe, torch.Tag.dynamic_output_shape, *_tags))
    _library.impl(_name, _function, "CompositeExplicitAutograd")
    _library.impl(_name, torch.library.fallthrough_kernel, "Autograd")
    torch.library.register_fake(f"kernelscope_packed::{_name}", _fake, lib=_library)


def farthest(*arguments: Any) -> Tensor:
    """The rows that farthest point sampling picks from each cloud. It takes the arguments of `_farthest`."""
    function = torch.ops.kernelscope_packed.farthest if torch.compiler.is_compiling() else _farthest
    return cast(Tensor, function(*arguments))


def edges(*arguments: Any) -> Tensor:
    """The pairs [2,E] of a row of `y` and a neighbour in `x`. It takes the arguments of `_edges`."""
    function = torch.ops.kernelscope_packed.edges if torch.compiler.is_compiling() else _edges
    return cast(Tensor, function(*arguments))
