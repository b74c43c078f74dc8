"""Replaces `pointnet2_ops.pointnet2_utils`, with its signatures, channels-first layouts and int32 indices."""

from typing import Annotated, Literal

import torch
from torch import Tensor

from . import _ops, _search
from ._arguments import Count, Radius, checked

_Points = Annotated[Tensor, "[B,N,3] float"]
_Centres = Annotated[Tensor, "[B,npoint,3] float"]
_Features = Annotated[Tensor, "[B,C,N] float"]


def _sample(xyz: Tensor, npoint: int) -> Tensor:
    if xyz.dtype == torch.float32:
        return _ops.fps(xyz, npoint, index_type="int32")
    return _search.farthest(xyz, npoint).int()


@checked
def furthest_point_sample(
    xyz: _Points, npoint: Annotated[int, 0], rule: Literal["pointnet2", "exact"] = "pointnet2"
) -> Tensor:
    """`xyz` [B,N,3] gives indices [B,npoint].

    By pointnet2_ops' rule, no point whose squared norm is at most 1e-3 is picked after the first, and once
    the others have run out, the first of them repeats.
    """
    if npoint == 0 or xyz.shape[0] == 0:
        return xyz.new_zeros(xyz.shape[0], npoint, dtype=torch.int32)
    if xyz.shape[1] == 0 or (rule == "exact" and npoint > xyz.shape[1]):
        raise ValueError(f"furthest_point_sample: npoint is {npoint}, but xyz has {xyz.shape[1]} points")
    if rule == "exact":
        return _sample(xyz, npoint)
    xyz = xyz.detach()
    usable = _search.widened(xyz).square().sum(dim=2) > 1e-3
    # On top of the first pick, a point comes after all others.
    picks = _sample(torch.where(usable.unsqueeze(2), xyz, xyz[:, :1]), min(npoint, xyz.shape[1]))
    first_usable = usable.int().argmax(dim=1, keepdim=True).int()
    later = torch.where(usable.gather(1, picks[:, 1:].long()), picks[:, 1:], first_usable)
    return torch.cat([picks[:, :1], later, first_usable.expand(-1, npoint - picks.shape[1])], dim=1)


@checked
def gather_operation(features: _Features, idx: Annotated[Tensor, "[B,npoint] integer"]) -> Tensor:
    """`features` [B,C,N] at `idx` [B,npoint], as [B,C,npoint]."""
    return grouping_operation(features, idx.unsqueeze(2)).squeeze(3)


@checked
def ball_query(
    radius: Radius,
    nsample: Count,
    xyz: _Points,
    new_xyz: _Centres,
    rule: Literal["pointnet2", "pytorch3d"] = "pointnet2",
) -> Tensor:
    """Indices [B,npoint,nsample]. Unused slots repeat the first; by PyTorch3D's rule they hold -1."""
    return _search.within(xyz, new_xyz, radius, nsample, repeat_first=rule == "pointnet2").int()


@checked
def grouping_operation(features: _Features, idx: Annotated[Tensor, "[B,npoint,nsample] integer"]) -> Tensor:
    """`features` [B,C,N] at `idx` [B,npoint,nsample], as [B,C,npoint,nsample]."""
    if _search.can_gather(features, idx):
        return _ops.group_channels_first(features, idx)
    return _search.gather(features.transpose(1, 2), idx).permute(0, 3, 1, 2).contiguous()


@checked
def three_nn(
    unknown: Annotated[Tensor, "[B,n,3] float"], known: Annotated[Tensor, "[B,m,3] float"]
) -> tuple[Tensor, Tensor]:
    """The distances, not squared, and the indices [B,n,3] of the three nearest `known`. No gradient."""
    squares, indices = _search.nearest(known.detach(), unknown.detach(), 3)
    if known.shape[1] < 3:
        squares, indices = squares.masked_fill(indices < 0, torch.inf), indices.clamp(min=0)
    return squares.sqrt(), indices.int()


@checked
def three_interpolate(
    features: Annotated[Tensor, "[B,c,m] float"],
    idx: Annotated[Tensor, "[B,n,3] integer"],
    weight: Annotated[Tensor, "[B,n,3] float"],
) -> Tensor:
    """`features` [B,c,m] at `idx` [B,n,3], summed by `weight`, as [B,c,n]. The weights get no gradient."""
    if _search.can_gather(features, idx) and weight.dtype != torch.float64:
        return _ops.interpolate_channels_first(features, idx, weight.detach().float())
    return (grouping_operation(features, idx) * weight.detach().unsqueeze(1)).sum(dim=3).to(features.dtype)


class FurthestPointSampling:
    apply = staticmethod(furthest_point_sample)


class GatherOperation:
    apply = staticmethod(gather_operation)


class ThreeNN:
    apply = staticmethod(three_nn)


class ThreeInterpolate:
    apply = staticmethod(three_interpolate)


class GroupingOperation:
    apply = staticmethod(grouping_operation)


class BallQuery:
    apply = staticmethod(ball_query)


class QueryAndGroup(torch.nn.Module):
    """Groups the points in each ball, as [B,3+C,npoint,nsample]: offsets from the centre, then features."""

    @checked
    def __init__(self, radius: Radius, nsample: Count, use_xyz: bool = True) -> None:
        super().__init__()
        self.radius, self.nsample, self.use_xyz = radius, nsample, use_xyz

    @checked
    def forward(self, xyz: _Points, new_xyz: _Centres, features: _Features | None = None) -> Tensor:
        if features is None and not self.use_xyz:
            raise ValueError("QueryAndGroup: features must be given if use_xyz is False")
        idx = ball_query(self.radius, self.nsample, xyz, new_xyz)
        if features is not None and not self.use_xyz:
            return grouping_operation(features, idx)
        offsets = grouping_operation(xyz.transpose(1, 2), idx) - new_xyz.transpose(1, 2).unsqueeze(3)
        return offsets if features is None else torch.cat([offsets, grouping_operation(features, idx)], dim=1)


class GroupAll(torch.nn.Module):
    """Makes one group of all points, as [B,3+C,1,N]. `new_xyz` is not read."""

    @checked
    def __init__(self, use_xyz: bool = True) -> None:
        super().__init__()
        self.use_xyz = use_xyz

    @checked
    def forward(self, xyz: _Points, new_xyz: Tensor | None, features: _Features | None = None) -> Tensor:
        if features is None:
            return xyz.transpose(1, 2).unsqueeze(2)
        return (torch.cat([xyz.transpose(1, 2), features], dim=1) if self.use_xyz else features).unsqueeze(2)
