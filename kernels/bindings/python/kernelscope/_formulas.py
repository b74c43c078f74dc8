"""What a spec cannot say, written with PyTorch's operators: some ops' gradients, and their forms for ONNX."""

from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from . import _pyramid
from ._library import ops

#: A call's arguments by name, with the outputs that were `kept` and the inputs whose gradients are `wanted`.
Call = SimpleNamespace
#: By the name of the input.
Gradients = dict[str, Tensor]


@dataclass(frozen=True)
class Backward:
    #: It takes the `Call`, and then the gradient of each output.
    function: Callable[..., Gradients]
    #: The positions of the outputs that it needs.
    kept: tuple[int, ...] = ()
    #: The inputs of which it needs only the shape. They are not kept alive, and may be changed in place.
    shape_only: tuple[str, ...] = ()


def summation() -> str:
    return "ordered" if torch.are_deterministic_algorithms_enabled() else "atomic"


def _scatter(rows: Tensor, indices: Tensor, count: int) -> Any:
    return ops.group_points_backward(rows, indices, count, summation())


def _group_points_gradient(call: Call, gradient: Tensor) -> Gradients:
    count = call.features.shape[1]
    gradients = {}
    if "features" in call.wanted:
        gradients["features"] = _scatter(gradient, call.indices, count)
    if "centres" in call.wanted:
        missing = (call.indices < 0) | (call.indices >= count)
        gradients["centres"] = -gradient[..., :3].float().masked_fill(missing.unsqueeze(3), 0).sum(dim=2)
    return gradients


def _of_distances(
    points: Tensor, queries: Tensor, indices: Tensor, gradient: Tensor
) -> tuple[Tensor, Tensor]:
    """The points' and the queries' gradients, from that of their squared distances."""
    pulls = 2 * gradient.masked_fill(indices < 0, 0).unsqueeze(3) * ops.group_points(points, indices, queries)
    return _scatter(pulls, indices, points.shape[1]), -pulls.sum(dim=2)


def _knn_gradient(call: Call, gradient: Tensor, _indices: Tensor) -> Gradients:
    points, queries = _of_distances(call.points, call.queries, call.kept[0], gradient)
    return {"points": points, "queries": queries}


def _packed_knn_gradient(call: Call, gradient: Tensor, *_integers: Tensor) -> Gradients:
    """Its indices are rows, so the whole batch counts as one cloud."""
    if call.points.shape[0] == 0 or call.queries.shape[0] == 0:
        return {"points": torch.zeros_like(call.points), "queries": torch.zeros_like(call.queries)}
    points, queries = _of_distances(call.points[None], call.queries[None], call.kept[0][None], gradient[None])
    return {"points": points[0], "queries": queries[0]}


def _three_interpolate_gradient(
    call: Call, gradient: Tensor, _indices: Tensor, weight_gradient: Tensor
) -> Gradients:
    indices, weights = call.kept
    gradients = {}
    if "features" in call.wanted:
        count = call.known.shape[1]
        gradients["features"] = ops.three_interpolate_backward(gradient, indices, weights, count, summation())
    if call.wanted & {"known", "queries"}:
        terms = ops.group_points(call.features, indices) * gradient.float().unsqueeze(2)
        by_weight = weight_gradient + terms.sum(dim=3)
        distances = ops.group_points(call.known, indices, call.queries).norm(dim=3)
        by_distance = (
            -weights / (distances + 1e-8) * (by_weight - (weights * by_weight).sum(dim=2, keepdim=True))
        )
        # The distance is not differentiable where a query lies on a known point, so its gradient is 0 there.
        by_square = torch.where(distances > 0, by_distance / (2 * distances), 0)
        gradients["known"], gradients["queries"] = _of_distances(call.known, call.queries, indices, by_square)
    return gradients


def _group_channels_first_gradient(call: Call, gradient: Tensor) -> Gradients:
    count = call.features.shape[2]
    return {"features": ops.group_channels_first_backward(gradient, call.indices, count, summation())}


def _interpolate_channels_first_gradient(call: Call, gradient: Tensor) -> Gradients:
    gradients = {}
    if "features" in call.wanted:
        gradients["features"] = ops.interpolate_channels_first_backward(
            gradient, call.indices, call.weights, call.features.shape[2], summation()
        )
    if "weights" in call.wanted:
        terms = ops.group_channels_first(call.features, call.indices) * gradient.float().unsqueeze(3)
        gradients["weights"] = terms.sum(dim=1)
    return gradients


def _corr_lookup_gradient(call: Call, gradient: Tensor) -> Gradients:
    gradients = {}
    if "volume" in call.wanted:
        gradients["volume"] = ops.corr_lookup_backward(gradient, call.coordinates, call.volume.shape[4])
    if "coordinates" in call.wanted:
        slopes = _pyramid.slopes(call.volume, call.coordinates, call.levels, call.radius)
        gradients["coordinates"] = (slopes * gradient).sum(dim=(1, 2, 3))
    return gradients


def _chamfer_gradient(call: Call, of_points: Tensor, of_targets: Tensor, *_indices: Tensor) -> Gradients:
    found = ops.chamfer_backward(of_points, of_targets, call.points, call.targets, *call.kept, summation())
    return dict(zip(("points", "targets"), found, strict=True))


def _voxelize_gradient(call: Call, *gradients: Tensor) -> Gradients:
    """The positions only choose the voxels, and get none."""
    of_voxels, _, _, _, of_means, _, _ = gradients
    counts, indices = call.kept
    rows = of_voxels + (of_means / counts.clamp(min=1).unsqueeze(2)).unsqueeze(2)
    # A point is in one slot at most, so atomics give the same bits on every run.
    return {"features": ops.group_points_backward(rows, indices, call.features.shape[1], "atomic")}


#: For the ops whose gradient is more than one call of their backward op.
GRADIENTS = {
    "group_points": Backward(_group_points_gradient, shape_only=("features", "centres")),
    "knn": Backward(_knn_gradient, kept=(1,)),
    "packed_knn": Backward(_packed_knn_gradient, kept=(1,)),
    "three_interpolate": Backward(_three_interpolate_gradient, kept=(1, 2)),
    "group_channels_first": Backward(_group_channels_first_gradient, shape_only=("features",)),
    "interpolate_channels_first": Backward(_interpolate_channels_first_gradient),
    "corr_lookup": Backward(_corr_lookup_gradient),
    "chamfer": Backward(_chamfer_gradient, kept=(2, 3)),
    "voxelize": Backward(_voxelize_gradient, kept=(2, 5), shape_only=("points", "features")),
}


def _places(tensor: Tensor, axis: int) -> Tensor:
    # With no type named, the exporter makes these floats.
    return torch.arange(tensor.shape[axis], dtype=torch.int64, device=tensor.device)


def _group_points(features: Tensor, indices: Tensor, centres: Tensor | None = None) -> Tensor:
    _, count, channels = features.shape
    indices = indices.long()
    known = (indices >= 0) & (indices < count)
    starts = _places(features, 0).view(-1, 1, 1) * count
    grouped = functional.embedding(torch.where(known, indices, 0) + starts, features.flatten(0, 1))
    if centres is not None:
        grouped = (grouped - functional.pad(centres, (0, channels - 3)).unsqueeze(2)).to(features.dtype)
    return torch.where(known.unsqueeze(3), grouped, 0.0)


def _blend(features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    return (_group_points(features, indices) * weights.unsqueeze(3)).sum(dim=2).to(features.dtype)


def _past(lengths: Tensor, places: Tensor) -> Tensor:
    return places >= lengths.view(-1, 1, 1)


def _knn(
    points: Tensor,
    queries: Tensor,
    neighbours: int,
    lengths: Tensor | None = None,
    query_lengths: Tensor | None = None,
    index_type: str = "int64",
) -> tuple[Tensor, Tensor]:
    x, y, z = (queries[:, :, None, axis] - points[:, None, :, axis] for axis in range(3))
    squares = x * x + y * y + z * z
    if lengths is not None:
        squares = squares.masked_fill(_past(lengths, _places(points, 1)), torch.inf)
    if query_lengths is not None:
        squares = squares.masked_fill(_past(query_lengths, _places(queries, 1).unsqueeze(1)), torch.inf)
    distances, indices = squares.topk(neighbours, dim=2, largest=False)
    return distances, indices.masked_fill(distances == torch.inf, -1).to(getattr(torch, index_type))


def _three_interpolate(
    known: Tensor,
    queries: Tensor,
    features: Tensor,
    lengths: Tensor | None = None,
    query_lengths: Tensor | None = None,
    index_type: str = "int64",
) -> tuple[Tensor, Tensor, Tensor]:
    # Two placeholder points at infinity let topk take three from a cloud that has fewer.
    padded = functional.pad(known, (0, 0, 0, 2), value=torch.inf)
    squares, indices = _knn(padded, queries, 3, lengths, query_lengths, index_type)
    weights = 1 / (squares.sqrt() + 1e-8)
    weights = weights / weights.sum(dim=2, keepdim=True).clamp(min=torch.finfo(weights.dtype).tiny)
    return _blend(features, indices, weights), indices, weights


def _chamfer(
    points: Tensor,
    targets: Tensor,
    lengths: Tensor | None = None,
    target_lengths: Tensor | None = None,
    index_type: str = "int64",
) -> tuple[Tensor, ...]:
    found = (
        _knn(targets, points, 1, target_lengths, lengths, index_type),
        _knn(points, targets, 1, lengths, target_lengths, index_type),
    )
    distances = [squares.masked_fill(indices < 0, 0).squeeze(2) for squares, indices in found]
    return *distances, *(indices.squeeze(2) for _, indices in found)


def _group_channels_first(features: Tensor, indices: Tensor) -> Tensor:
    return _group_points(features.transpose(1, 2), indices).permute(0, 3, 1, 2)


def _interpolate_channels_first(features: Tensor, indices: Tensor, weights: Tensor) -> Tensor:
    return _blend(features.transpose(1, 2), indices, weights).transpose(1, 2)


def locations_and_weights(
    shapes: Tensor, references: Tensor, offsets: Tensor, logits: Tensor
) -> tuple[Tensor, Tensor]:
    """The samples that `fused_deform_attn` computes, in float32 or wider."""
    dtype = torch.promote_types(offsets.dtype, torch.float32)
    anchors = references.unsqueeze(2).unsqueeze(4).to(dtype)
    if references.shape[3] == 4:
        locations = anchors[..., :2] + offsets.to(dtype) * anchors[..., 2:] / (2 * offsets.shape[4])
    else:
        locations = anchors + offsets.to(dtype) / shapes.flip(1).unsqueeze(1).to(dtype)
    return locations, logits.to(dtype).flatten(3).softmax(3).view(logits.shape)


def _fused_deform_attn(
    value: Tensor,
    shapes: Tensor,
    references: Tensor,
    offsets: Tensor,
    logits: Tensor,
    starts: Tensor | None = None,
) -> Any:
    return ops.ms_deform_attn(
        value, shapes, *locations_and_weights(shapes, references, offsets, logits), starts
    )


def _correlation(left: Tensor, right: Tensor, disparities: int, groups: int = 1) -> Tensor:
    width = left.shape[3]
    padded = functional.pad(right, (disparities, 0))
    shifted = (padded.narrow(3, disparities - d, width) for d in range(disparities))
    return torch.stack([(left * other).unflatten(1, (groups, -1)).mean(dim=2) for other in shifted], dim=2)


def _normalized_correlation(left: Tensor, right: Tensor, disparities: int, groups: int = 1) -> Tensor:
    def units(features: Tensor) -> Tensor:
        return functional.normalize(features.float().unflatten(1, (groups, -1)), dim=2).flatten(1, 2)

    means = _correlation(units(left), units(right), disparities, groups)
    return (means * (left.shape[1] // groups)).to(left.dtype)


def _bias_act(x: Tensor, bias: Tensor, activation: str = "gelu") -> Tensor:
    if activation in ("silu", "mish"):
        return functional.silu(x + bias) if activation == "silu" else functional.mish(x + bias)
    return functional.gelu(x + bias, approximate="tanh" if activation == "gelu_tanh" else "none")


#: The ops that have no ONNX node of their own, in standard operators and other ops' nodes.
DECOMPOSITIONS: dict[str, Callable[..., Any]] = {
    "group_points": _group_points,
    "knn": _knn,
    "three_interpolate": _three_interpolate,
    "chamfer": _chamfer,
    "group_channels_first": _group_channels_first,
    "interpolate_channels_first": _interpolate_channels_first,
    "fused_deform_attn": _fused_deform_attn,
    "correlation": _correlation,
    "normalized_correlation": _normalized_correlation,
    "corr_lookup": _pyramid.samples,
    "bias_act": _bias_act,
}


def _pack_levels(arguments: dict[str, Any], starts: Tensor) -> None:
    spans = zip(starts.tolist(), arguments["shapes"].prod(1).tolist(), strict=False)
    value = arguments["value"].detach()
    arguments["value"] = torch.cat([value[:, start : start + area] for start, area in spans], dim=1)


#: For `capture`, by the name of an input that only the bindings have: rewrites the others to do without it.
WITHOUT_EXTRA_INPUT = {"starts": _pack_levels}
