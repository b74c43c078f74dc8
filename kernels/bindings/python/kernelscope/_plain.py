"""The ops that have no ONNX node, in standard operators."""

import torch
from torch import Tensor
from torch.nn import functional


def _places(tensor: Tensor, axis: int) -> Tensor:
    # With no type named, the exporter makes these floats.
    return torch.arange(tensor.shape[axis], dtype=torch.int64, device=tensor.device)


def group_points(features: Tensor, indices: Tensor, centres: Tensor | None = None) -> Tensor:
    _, count, channels = features.shape
    indices = indices.long()
    known = (indices >= 0) & (indices < count)
    starts = _places(features, 0).view(-1, 1, 1) * count
    grouped = functional.embedding(torch.where(known, indices, 0) + starts, features.flatten(0, 1))
    if centres is not None:
        grouped = grouped - functional.pad(centres, (0, channels - 3)).unsqueeze(2)
    return torch.where(known.unsqueeze(3), grouped, 0.0)


def _past(lengths: Tensor, places: Tensor) -> Tensor:
    return places >= lengths.view(-1, 1, 1)


def knn(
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


def three_interpolate(
    known: Tensor,
    queries: Tensor,
    features: Tensor,
    lengths: Tensor | None = None,
    query_lengths: Tensor | None = None,
    index_type: str = "int64",
) -> tuple[Tensor, Tensor, Tensor]:
    # Two points at no finite distance stand in for those that a tiny cloud lacks.
    padded = functional.pad(known, (0, 0, 0, 2), value=torch.inf)
    squares, indices = knn(padded, queries, 3, lengths, query_lengths, index_type)
    weights = 1 / (squares.sqrt() + 1e-8)
    weights = weights / weights.sum(dim=2, keepdim=True).clamp(min=torch.finfo(weights.dtype).tiny)
    return (group_points(features, indices) * weights.unsqueeze(3)).sum(dim=2), indices, weights


def correlation(left: Tensor, right: Tensor, disparities: int, groups: int = 1) -> Tensor:
    width = left.shape[3]
    padded = functional.pad(right, (disparities, 0))
    shifted = (padded.narrow(3, disparities - d, width) for d in range(disparities))
    return torch.stack([(left * other).unflatten(1, (groups, -1)).mean(dim=2) for other in shifted], dim=2)


def bias_act(x: Tensor, bias: Tensor, activation: str = "gelu") -> Tensor:
    if activation in ("silu", "mish"):
        return functional.silu(x + bias) if activation == "silu" else functional.mish(x + bias)
    return functional.gelu(x + bias, approximate="tanh" if activation == "gelu_tanh" else "none")
