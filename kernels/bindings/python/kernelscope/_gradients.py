"""Autograd. Features go through the backward kernels; coordinates, if they want it, through grouping's."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from ._library import library, ops

Call = SimpleNamespace
#: By the name of the input.
Gradients = dict[str, Tensor]


def _summation() -> str:
    return "ordered" if torch.are_deterministic_algorithms_enabled() else "atomic"


def _scatter(rows: Tensor, indices: Tensor, count: int) -> Any:
    return ops.group_points_backward(rows, indices, count, _summation())


def _group_points(call: Call, gradient: Tensor) -> Gradients:
    count = call.features.shape[1]
    gradients = {}
    if "features" in call.wanted:
        gradients["features"] = _scatter(gradient, call.indices, count)
    if "centres" in call.wanted:
        missing = (call.indices < 0) | (call.indices >= count)
        gradients["centres"] = -gradient[..., :3].masked_fill(missing.unsqueeze(3), 0).sum(dim=2)
    return gradients


def _of_distances(
    points: Tensor, queries: Tensor, indices: Tensor, gradient: Tensor
) -> tuple[Tensor, Tensor]:
    """The points' and the queries' gradients, from that of their squared distances."""
    pulls = 2 * gradient.masked_fill(indices < 0, 0).unsqueeze(3) * ops.group_points(points, indices, queries)
    return _scatter(pulls, indices, points.shape[1]), -pulls.sum(dim=2)


def _knn(call: Call, gradient: Tensor, _indices: Tensor) -> Gradients:
    points, queries = _of_distances(call.points, call.queries, call.kept[0], gradient)
    return {"points": points, "queries": queries}


def _three_interpolate(call: Call, gradient: Tensor, _indices: Tensor, weight_gradient: Tensor) -> Gradients:
    indices, weights = call.kept
    gradients = {}
    if "features" in call.wanted:
        count = call.known.shape[1]
        gradients["features"] = ops.three_interpolate_backward(
            gradient, indices, weights, count, _summation()
        )
    if call.wanted & {"known", "queries"}:
        by_weight = weight_gradient + (ops.group_points(call.features, indices) * gradient.unsqueeze(2)).sum(
            dim=3
        )
        distances = ops.group_points(call.known, indices, call.queries).norm(dim=3)
        by_distance = (
            -weights / (distances + 1e-8) * (by_weight - (weights * by_weight).sum(dim=2, keepdim=True))
        )
        # On a known point the distance has a corner, whose slope is taken as 0.
        by_square = torch.where(distances > 0, by_distance / (2 * distances), 0)
        gradients["known"], gradients["queries"] = _of_distances(call.known, call.queries, indices, by_square)
    return gradients


def _ms_deform_attn(call: Call, gradient: Tensor) -> Gradients:
    value, locations, weights = ops.ms_deform_attn_backward(
        gradient, call.value, call.shapes, call.locations, call.weights, _summation(), call.starts
    )
    return {"value": value, "locations": locations, "weights": weights}


def _correlation(call: Call, gradient: Tensor) -> Gradients:
    left, right = ops.correlation_backward(gradient, call.left, call.right)
    return {"left": left, "right": right}


def _bev_pool(call: Call, gradient: Tensor) -> Gradients:
    depth, features = ops.bev_pool_backward(gradient, call.depth, call.features, call.cells)
    return {"depth": depth, "features": features}


def _bias_act(call: Call, gradient: Tensor) -> Gradients:
    x, bias = ops.bias_act_backward(gradient, call.x, call.bias, call.activation)
    return {"x": x, "bias": bias}


def _register(
    name: str, backward: Callable[..., Gradients], kept: slice = slice(0), shape_only: tuple[str, ...] = ()
) -> None:
    """`backward` gets the inputs by name, the outputs `kept`, and the names whose gradients are `wanted`."""
    op = getattr(ops, name).default
    names = [argument.name for argument in op._schema.arguments]

    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        given = dict(zip(names, inputs, strict=True))
        tensors = {key: value for key, value in given.items() if isinstance(value, Tensor)}
        # So that these are not kept alive, and may be changed in place.
        for key in tensors.keys() & shape_only:
            given[key] = SimpleNamespace(shape=tensors.pop(key).shape)
        ctx.others = {key: value for key, value in given.items() if key not in tensors}
        ctx.names = list(tensors)
        ctx.save_for_backward(*tensors.values(), *(output[kept] if isinstance(output, tuple) else ()))

    def differentiate(ctx: Any, *output_gradients: Tensor) -> tuple[Tensor | None, ...]:
        saved = ctx.saved_tensors
        wanted = {key for key, wants in zip(names, ctx.needs_input_grad, strict=False) if wants}
        tensors = dict(zip(ctx.names, saved, strict=False))
        call = Call(**ctx.others, **tensors, kept=saved[len(tensors) :], wanted=wanted)
        gradients = backward(call, *output_gradients)
        return tuple(gradients.get(key) if key in wanted else None for key in names)

    torch.library.register_autograd(op, differentiate, setup_context=setup_context, lib=library)


def _refuse(name: str, why: str) -> None:
    def differentiate(_ctx: Any, *_gradients: Tensor) -> None:
        raise NotImplementedError(f"kernelscope.{name} has no gradient: {why}")

    torch.library.register_autograd(getattr(ops, name).default, differentiate, lib=library)


_register("group_points", _group_points, shape_only=("features", "centres"))
_register("knn", _knn, kept=slice(1, 2))
_register("three_interpolate", _three_interpolate, kept=slice(1, 3))
_register("ms_deform_attn", _ms_deform_attn)
_register("correlation", _correlation)
_register("bev_pool", _bev_pool)
_register("bias_act", _bias_act)

# Their outputs are integers, so autograd has nothing to record.
for _name in ("fps", "ball_query"):
    library.impl(_name, torch.library.fallthrough_kernel, "Autograd")
_refuse("downsample", "it makes labels, so detach its input")
for _name in ("group_points", "three_interpolate", "ms_deform_attn", "correlation", "bev_pool", "bias_act"):
    _refuse(f"{_name}_backward", "second derivatives are not supported")
