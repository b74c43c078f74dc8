"""The lookup through `kernelscope.raft_stereo`."""

import functools
from typing import Any

from kernelscope import raft_stereo
from recording import Graph, gradients, recorded
from torch import Tensor


@functools.lru_cache(maxsize=1)
def _block(volume: Tensor, levels: int, radius: int) -> raft_stereo.CorrBlockFast1D:
    """A block makes its volume from features, and the op is given one."""
    pixel = volume.new_zeros(1, 1, 1, 1)
    block = raft_stereo.CorrBlockFast1D(pixel, pixel, levels, radius)
    block.volume = volume
    return block


def corr_lookup(volume: Tensor, coordinates: Tensor, levels: int, radius: int) -> Tensor:
    samples = _block(volume, levels, radius)(coordinates.unsqueeze(1).expand(-1, 2, -1, -1))
    return samples.unflatten(1, (levels, volume.shape[3], -1))


@recorded
def _forward(gradient: Tensor, coordinates: Tensor, disparities: int) -> Graph:
    _, levels, channels, taps, _, _ = gradient.shape
    volume = gradient.new_zeros(*coordinates.shape, channels, disparities, requires_grad=True)
    return corr_lookup(volume, coordinates, levels, taps // 2), [volume]


def corr_lookup_backward(gradient: Tensor, coordinates: Tensor, disparities: int) -> Any:
    return gradients(_forward(gradient, coordinates, disparities), gradient)
