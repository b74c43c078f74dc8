"""Keeps a drop-in's forward pass out of the time of its backward pass."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

#: A forward pass's outputs, and the inputs whose gradients are wanted.
Graph = tuple[Tensor | Sequence[Tensor], Sequence[Tensor]]


def recorded(forward: Callable[..., Graph]) -> Callable[..., Graph]:
    """Runs it once for each set of tensors. Autograd saves the tensors themselves, and sees new values."""
    return functools.lru_cache(maxsize=1)(torch.enable_grad()(forward))


def leaves(*tensors: Tensor) -> list[Tensor]:
    return [tensor.detach().requires_grad_() for tensor in tensors]


def gradients(graph: Graph, *of_outputs: Tensor) -> Any:
    return torch.autograd.grad(*graph, of_outputs, retain_graph=True)
