"""NMRF's downsampling with no sort. A block's pixels are compared in pairs, which a compiler fuses."""

import torch
from torch import Tensor
from torch.nn import functional

__all__ = ["downsample"]

_SIDE, _MODES, _MERGE_WITHIN = 8, 4, 0.5


def _in_blocks(image: Tensor) -> Tensor:
    """[B,H/8,W/8,64]"""
    padded = functional.pad(image, (0, -image.shape[2] % _SIDE, 0, -image.shape[1] % _SIDE))
    return padded.unfold(1, _SIDE, _SIDE).unfold(2, _SIDE, _SIDE).flatten(3)


def _count(pairs: Tensor) -> Tensor:
    return pairs.sum(-1, dtype=torch.int32)


def downsample(disparity: Tensor, labels: Tensor) -> Tensor:
    values, labels = _in_blocks(disparity), _in_blocks(labels)
    unused = (values > 0) & values.isfinite()
    is_below = values.unsqueeze(3) < values.unsqueeze(4)
    in_group = (labels.unsqueeze(3) == labels.unsqueeze(4)) & unused.unsqueeze(3)
    sizes = _count(in_group)
    # The median of n values is the largest that has at most n / 2 below it.
    lower_half = torch.where(_count(in_group & is_below) <= sizes // 2, values, 0)
    medians = torch.where(in_group, lower_half.unsqueeze(3), 0).amax(4)
    priorities = sizes.long() * 2**32 - labels
    modes = []
    for _ in range(_MODES):
        seed = torch.where(unused, priorities, 0).argmax(3, keepdim=True)
        merged = unused & ((medians - medians.gather(3, seed)).abs() < _MERGE_WITHIN)
        is_low = _count(is_below & merged.unsqueeze(3)) <= _count(merged).unsqueeze(3) // 2
        modes.append(torch.where(merged & is_low, values, 0).amax(3))
        unused = unused & ~merged
    return torch.stack(modes, 3)
