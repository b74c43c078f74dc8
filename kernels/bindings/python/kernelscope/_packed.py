"""Sampling and searching in packed batches [N,D], by way of the padded batches that the kernels take.

Padding needs the clouds' sizes on the host, so a batch vector on a GPU synchronises: once, and once more if
the batch size is not given. Under `torch.compile`, `farthest` and `edges` are each one opaque op.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, cast

import torch
from torch import Tensor

from . import _search

#: Padding all clouds to the largest may take this many times their points. Beyond it, they go in groups.
MOST_PADDING = 4


def _sizes(function: str, batches: dict[str, Tensor], batch_size: int | None) -> list[list[int]]:
    """The clouds' sizes in each of the named batch vectors, none of which is empty."""
    vectors = [batch.contiguous() for batch in batches.values()]
    if batch_size is None:
        batch_size = max(0, *torch.stack([batch[-1].long() for batch in vectors]).tolist()) + 1
    items = torch.arange(batch_size + 1, device=vectors[0].device)
    rows = [
        torch.cat([(each[1:] < each[:-1]).sum()[None], torch.searchsorted(each, items)]) for each in vectors
    ]
    sizes = []
    for (name, batch), (descents, *bounds) in zip(batches.items(), torch.stack(rows).tolist(), strict=True):
        if descents > 0:
            raise ValueError(f"{function}: {name} must be sorted")
        if bounds[0] != 0 or bounds[-1] != len(batch):
            raise ValueError(f"{function}: {name} must hold values from 0 to {batch_size - 1}")
        sizes.append([end - start for start, end in pairwise(bounds)])
    return sizes


def _groups(*sides: Sequence[int]) -> Iterator[list[int]]:
    """The clouds that have points on every side, in groups that can be padded to one size."""
    clouds = [cloud for cloud, sizes in enumerate(zip(*sides, strict=True)) if min(sizes) > 0]
    kept = [[side[cloud] for cloud in clouds] for side in sides]
    together = all(len(sizes) * max(sizes, default=0) <= MOST_PADDING * sum(sizes) for sizes in kept)
    groups: dict[tuple[int, ...], list[int]] = {}
    for cloud in clouds:
        key = () if together else tuple(side[cloud].bit_length() for side in sides)
        groups.setdefault(key, []).append(cloud)
    yield from groups.values()


class _Padding:
    """Where the rows of some clouds of a packed tensor lie in a padded one."""

    def __init__(self, sizes: Sequence[int], clouds: list[int], device: torch.device) -> None:
        firsts, chosen = [0, *accumulate(sizes)], [sizes[cloud] for cloud in clouds]
        self.count, self.width, self.total = len(clouds), max(chosen), firsts[-1]
        #: Whether they are all of the rows and need no padding, so that a view will do.
        self.is_view = min(chosen) == self.width and sum(chosen) == self.total
        self.lengths: Tensor | None = None
        if self.is_view:
            self.firsts = torch.arange(0, self.total, self.width, device=device)
        else:
            table = torch.tensor([[firsts[cloud] for cloud in clouds], chosen], device="cpu")
            self.firsts, self.lengths = table.to(device, non_blocking=True)
            slots = torch.arange(self.width, device=device)
            self._rows = torch.where(slots < self.lengths[:, None], self.firsts[:, None] + slots, self.total)

    def pad(self, packed: Tensor) -> Tensor:
        if self.is_view:
            return packed.unflatten(0, (self.count, self.width))
        return packed[self._rows.clamp(max=self.total - 1)]

    def pack(self, padded: Tensor, packed: Tensor | None) -> Tensor:
        """Adds the rows to `packed`, which starts out as -1 and has one more row, for the padding."""
        if self.is_view:
            return padded.flatten(0, 1)
        if packed is None:
            packed = padded.new_full((self.total + 1, *padded.shape[2:]), -1)
        return packed.index_put_((self._rows,), padded)


def _farthest(
    src: Tensor,
    batch: Tensor | None,
    ptr: Tensor | None,
    ratio: Tensor,
    random_start: bool,
    batch_size: int | None,
) -> Tensor:
    sizes = [len(src)]
    if ptr is not None:
        bounds = ptr.tolist()
        sizes = [end - start for start, end in pairwise(bounds)]
        if not sizes or min(sizes) < 0 or bounds[0] < 0 or bounds[-1] > len(src):
            raise ValueError(f"fps: ptr must be sorted offsets from 0 to {len(src)}, and at least two")
        # Points before the first offset or after the last are in no cloud.
        sizes = [bounds[0], *sizes, len(src) - bounds[-1]]
    elif batch is not None and len(src) > 0:
        (sizes,) = _sizes("fps", {"batch": batch}, batch_size)
    clouds = sizes if ptr is None else sizes[1:-1]
    ratio = ratio.cpu().flatten()
    if len(ratio) not in (1, len(clouds)) or not ((ratio > 0) & (ratio <= 1)).all():
        raise ValueError(
            f"fps: ratio must be above 0 and at most 1, for all or for each of the {len(clouds)} clouds, "
            f"not {', '.join(f'{each:g}' for each in ratio.tolist())}"
        )
    counts = (torch.tensor(clouds, device="cpu") * _search.widened(ratio)).ceil().long().tolist()
    counts = counts if ptr is None else [0, *counts, 0]
    picks = None
    for group in _groups(sizes, counts):
        points, samples = _Padding(sizes, group, src.device), _Padding(counts, group, src.device)
        starts = None
        if random_start:
            starts = torch.randint(1 << 62, (len(group),), device=src.device)
            starts %= points.width if points.lengths is None else points.lengths
        found = _search.farthest(points.pad(src), samples.width, points.lengths, starts)
        picks = samples.pack(found + points.firsts[:, None], picks)
    return src.new_empty(0, dtype=torch.int64) if picks is None else picks[: sum(counts)]


def _sides(
    function: str,
    x: Tensor,
    y: Tensor | None,
    batch_x: Tensor | None,
    batch_y: Tensor | None,
    count: int | None,
) -> list[list[int]]:
    """The sizes of the clouds of `x`, and of those of `y`."""
    if y is None:
        return 2 * ([[len(x)]] if batch_x is None else _sizes(function, {"batch": batch_x}, count))
    given = {name: each for name, each in (("batch_x", batch_x), ("batch_y", batch_y)) if each is not None}
    sides = _sizes(function, given, count) if given else []
    if len(sides) == 1 and sum(size > 0 for size in sides[0]) > 1:
        raise ValueError(f"{function}: batch_x and batch_y must both be given for more than one cloud")
    return sides if len(sides) == 2 else [[len(x)], [len(y)]]


def _neighbours(
    x: Tensor, y: Tensor, x_sizes: list[int], y_sizes: list[int], most: int, radius: float | None
) -> Tensor:
    """The indices [M,most] into `x` for each of `y`, padded with -1."""
    table = None
    for group in _groups(x_sizes, y_sizes):
        points = _Padding(x_sizes, group, x.device)
        queries = points if x_sizes == y_sizes else _Padding(y_sizes, group, x.device)
        clouds, lengths = (points.pad(x), queries.pad(y)), (points.lengths, queries.lengths)
        if radius is None:
            found = _search.nearest(*clouds, most, *lengths)[1]
        else:
            found = _search.within(*clouds, radius, most, *lengths)
        table = queries.pack(torch.where(found < 0, -1, found + points.firsts.view(-1, 1, 1)), table)
    return x.new_full((len(y), most), -1, dtype=torch.int64) if table is None else table[: len(y)]


def _edges(
    x: Tensor,
    y: Tensor | None,
    batch_x: Tensor | None,
    batch_y: Tensor | None,
    batch_size: int | None,
    most: int,
    radius: float | None,
    skip_same: bool,
    function: str,
) -> Tensor:
    """The neighbours are the `most` nearest, or the first within `radius`. Without `y`, `x` searches itself.

    `function` is the caller's name, for errors.
    """
    queries = x if y is None else y
    if x.numel() == 0 or queries.numel() == 0 or most == 0:
        return x.new_empty((2, 0), dtype=torch.int64)
    x_sizes, y_sizes = _sides(function, x, y, batch_x, batch_y, batch_size)
    most = min(most, max(x_sizes)) + skip_same
    table = _neighbours(x, queries, x_sizes, y_sizes, most, radius)
    rows = torch.arange(len(queries), device=x.device).unsqueeze(1)
    if skip_same:
        # One more was found. Each row loses its own index, or else its last.
        passed = (table[:, :-1] == rows).cumsum(dim=1) > 0
        table = torch.where(passed, table[:, 1:], table[:, :-1])
    if radius is None and all(size >= most for size, asked in zip(x_sizes, y_sizes, strict=True) if asked):
        # Every slot is filled, so the number of edges is known without synchronising.
        return torch.stack([rows.expand_as(table), table]).flatten(1)
    query, slot = (table >= 0).nonzero(as_tuple=True)
    return torch.stack([query, table[query, slot]])


def _unknown_length(like: Tensor, *leading: int) -> Tensor:
    return like.new_empty((*leading, torch.library.get_ctx().new_dynamic_size()), dtype=torch.int64)


_library = torch.library.Library("kernelscope_packed", "DEF")
for _name, _function, _leading, _tags in (
    ("farthest", _farthest, (), (torch.Tag.nondeterministic_seeded,)),
    ("edges", _edges, (2,), ()),
):
    _schema = torch.library.infer_schema(_function, mutates_args=(), op_name=_name)
    _library.define(_schema, tags=(torch.Tag.cudagraph_unsafe, torch.Tag.dynamic_output_shape, *_tags))
    _library.impl(_name, _function, "CompositeExplicitAutograd")
    torch.library.register_fake(
        f"kernelscope_packed::{_name}",
        lambda first, *_, leading=_leading: _unknown_length(first, *leading),
        lib=_library,
    )


def farthest(*arguments: Any) -> Tensor:
    """The rows that farthest point sampling picks from each cloud. It takes the arguments of `_farthest`."""
    function = torch.ops.kernelscope_packed.farthest if torch.compiler.is_compiling() else _farthest
    return cast(Tensor, function(*arguments))


def edges(*arguments: Any) -> Tensor:
    """The pairs [2,E] of a row of `y` and a neighbour in `x`. It takes the arguments of `_edges`."""
    function = torch.ops.kernelscope_packed.edges if torch.compiler.is_compiling() else _edges
    return cast(Tensor, function(*arguments))
