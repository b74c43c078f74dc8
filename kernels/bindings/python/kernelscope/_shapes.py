"""Each op's outputs with no data, for `torch.compile`, `torch.export` and the meta device."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from ._library import library, named_arguments, ops

Call = SimpleNamespace
Rule = Callable[[Call], Tensor | tuple[Tensor, ...]]


def _indices(call: Call, like: Tensor, *more: int) -> Tensor:
    dtype = torch.int32 if call.index_type == "int32" else torch.int64
    return like.new_empty((*like.shape[:2], *more), dtype=dtype)


def _like(*tensors: Tensor) -> tuple[Tensor, ...]:
    return tuple(tensor.new_empty(tensor.shape) for tensor in tensors)


def _per_cloud(rows: Tensor, count: int) -> Tensor:
    return rows.new_empty((rows.shape[0], count, rows.shape[-1]))


def _blocks(image: Tensor) -> Tensor:
    batch, height, width = image.shape
    return image.new_empty((batch, (height + 7) // 8, (width + 7) // 8, 4))


RULES: dict[str, Rule] = {
    "fps": lambda c: _indices(c, c.points).new_empty((c.points.shape[0], c.samples)),
    "ball_query": lambda c: (_indices(c, c.queries, c.neighbours), _indices(c, c.queries)),
    "knn": lambda c: (
        c.queries.new_empty((*c.queries.shape[:2], c.neighbours)),
        _indices(c, c.queries, c.neighbours),
    ),
    "group_points": lambda c: c.features.new_empty((*c.indices.shape, c.features.shape[2])),
    "group_points_backward": lambda c: _per_cloud(c.grad_grouped, c.points),
    "three_interpolate": lambda c: (
        _per_cloud(c.features, c.queries.shape[1]),
        _indices(c, c.queries, 3),
        *_like(c.queries),
    ),
    "three_interpolate_backward": lambda c: _per_cloud(c.grad_interpolated, c.samples),
    "ms_deform_attn": lambda c: c.value.new_empty(
        (*c.weights.shape[:2], c.value.shape[2] * c.value.shape[3])
    ),
    "ms_deform_attn_backward": lambda c: _like(c.value, c.locations, c.weights),
    "correlation": lambda c: c.left.new_empty((c.left.shape[0], c.groups, c.disparities, *c.left.shape[2:])),
    "correlation_backward": lambda c: _like(c.left, c.right),
    "bev_pool": lambda c: c.depth.new_empty(
        (c.depth.shape[0], c.grid_height, c.grid_width, c.features.shape[4])
    ),
    "bev_pool_backward": lambda c: _like(c.depth, c.features),
    "bias_act": lambda c: c.x.new_empty(c.x.shape),
    "bias_act_backward": lambda c: _like(c.x, c.bias),
    "downsample": lambda c: _blocks(c.disparity),
}


def _register(op: Any, rule: Rule) -> None:
    def shapes(*args: Any, **kwargs: Any) -> Any:
        return rule(Call(**named_arguments(op, args, kwargs)))

    torch.library.register_fake(op, shapes, lib=library)


for _name, _rule in RULES.items():
    _register(getattr(ops, _name).default, _rule)
