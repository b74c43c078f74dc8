"""Gathers and scatters of whole rows."""

import torch
from torch import Tensor
from torch.nn import functional


def flat_rows(indices: Tensor, count: int) -> Tensor:
    """Indices [B,...] into items of `count` rows, as indices into all of the batch's rows."""
    starts = torch.arange(indices.shape[0], device=indices.device) * count
    return indices + starts.view(-1, *[1] * (indices.dim() - 1))


def gather_rows(features: Tensor, indices: Tensor) -> Tensor:
    """`features` [B,N,C] at `indices` [B,...], as [B,...,C]."""
    return functional.embedding(flat_rows(indices, features.shape[1]), features.flatten(0, 1))


def blend_rows(table: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
    """The sums of `table` [N,C] at `rows` [...,K], times `weights`, as float32 [...,C]."""
    if torch.compiler.is_compiling():
        return (table.float()[rows] * weights.unsqueeze(-1)).sum(-2)
    # This is one kernel in eager mode too.
    sums = functional.embedding_bag(
        rows.flatten(0, -2), table.float(), per_sample_weights=weights.flatten(0, -2), mode="sum"
    )
    return sums.unflatten(0, rows.shape[:-1])


def scatter_rows(terms: Tensor, indices: Tensor, count: int) -> Tensor:
    """Adds `terms` [B,...,C] at `indices` [B,...] into float32 [B,count,C]."""
    sums = terms.new_zeros(terms.shape[0] * count, terms.shape[-1], dtype=torch.float32)
    sums.index_add_(0, flat_rows(indices, count).flatten(), terms.flatten(0, -2).float())
    return sums.unflatten(0, (-1, count))
