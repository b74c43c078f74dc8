"""Replaces the correlation blocks of RAFT-Stereo's `core.corr`. They keep one volume instead of a pyramid."""

import math
from typing import Annotated

import numpy
import torch
from torch import Tensor

from . import _ops, _pyramid
from ._arguments import checked

_MAX_LEVELS, _MAX_RADIUS = 8, 32
_INTEGERS = (int, torch.SymInt, numpy.integer)


@checked
def all_pairs_correlation(
    fmap1: Annotated[Tensor, "[B,C,H,W1] float"], fmap2: Annotated[Tensor, "[B,C,H,W2] float"]
) -> Tensor:
    """The dot products of all pairs of pixels in each row, over the square root of C, as [B,H,W1,1,W2]."""
    products = fmap1.permute(0, 2, 3, 1) @ fmap2.transpose(1, 2)
    return (products / math.sqrt(fmap1.shape[1])).unsqueeze(3)


class CorrBlockFast1D:
    """The correlation volume of two feature maps. A call returns samples in the volume's dtype."""

    corr = staticmethod(all_pairs_correlation)

    # A model makes its block in `forward`, where torch.compile cannot trace a `checked` constructor.
    def __init__(self, fmap1: Tensor, fmap2: Tensor, num_levels: int = 4, radius: int = 4) -> None:
        for name, value, least in (("num_levels", num_levels, 1), ("radius", radius, 0)):
            if not isinstance(value, _INTEGERS):
                raise TypeError(f"{type(self).__name__}: {name} must be an integer, not {value!r}")
            if value < least:
                raise ValueError(f"{type(self).__name__}: {name} must be {least} or more, not {value}")
        self.num_levels = num_levels
        self.radius = radius
        self.volume = all_pairs_correlation(fmap1, fmap2)

    def __call__(self, coords: Tensor) -> Tensor:
        """Samples [B,num_levels*(2*radius+1),H,W1] around the columns in channel 0 of `coords` [B,2,H,W1]."""
        batch, height, width = self.volume.shape[:3]
        wanted = f"{type(self).__name__}: coords must be a tensor [B,2,H,W1]"
        if not isinstance(coords, Tensor):
            raise TypeError(f"{wanted}, not an object of type {type(coords).__name__}")
        if coords.shape[:1] + coords.shape[2:] != (batch, height, width):
            raise ValueError(f"{wanted}, which is {[batch, 2, height, width]}, not {list(coords.shape)}")
        arguments = self.volume, coords[:, 0], self.num_levels, self.radius
        if self.volume.dtype == torch.float64 or self.num_levels > _MAX_LEVELS or self.radius > _MAX_RADIUS:
            return _pyramid.samples(*arguments).flatten(1, 3)
        return _ops.corr_lookup(*arguments)


class CorrBlock1D(CorrBlockFast1D):
    """The same, but a call returns float32."""

    def __call__(self, coords: Tensor) -> Tensor:
        return super().__call__(coords).float()
