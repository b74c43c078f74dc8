"""Replaces `pointnet2_ops.pointnet2_utils`, with its signatures, channels-first layouts and int32 indices."""

from typing import Literal

import torch
from torch import Tensor

from . import _ops


def furthest_point_sample(
    xyz: Tensor, npoint: int, rule: Literal["pointnet2", "exact"] = "pointnet2"
) -> Tensor:
    """`xyz` [B,N,3] gives indices [B,npoint].

    By pointnet2_ops' rule, no point whose squared norm is at most 1e-3 is picked after the first, and once
    the others have run out, the first of them repeats.
    """
    if rule == "exact":
        return _ops.fps(xyz, npoint, index_type="int32")
    if rule != "pointnet2":
        raise ValueError(f"furthest_point_sample: rule must be pointnet2 or exact, not '{rule}'")
    xyz = xyz.detach()
    usable = xyz.float().square().sum(dim=2) > 1e-3
    # On top of the first pick, a point comes after all others.
    picks = _ops.fps(
        torch.where(usable.unsqueeze(2), xyz, xyz[:, :1]), min(npoint, xyz.shape[1]), index_type="int32"
    )
    first_usable = usable.int().argmax(dim=1, keepdim=True).int()
    later = torch.where(usable.gather(1, picks[:, 1:].long()), picks[:, 1:], first_usable)
    return torch.cat([picks[:, :1], later, first_usable.expand(-1, npoint - picks.shape[1])], dim=1)


def gather_operation(features: Tensor, idx: Tensor) -> Tensor:
    """`features` [B,C,N] at `idx` [B,npoint], as [B,C,npoint]."""
    return grouping_operation(features, idx.unsqueeze(2)).squeeze(3)


def ball_query(
    radius: float,
    nsample: int,
    xyz: Tensor,
    new_xyz: Tensor,
    rule: Literal["pointnet2", "pytorch3d"] = "pointnet2",
) -> Tensor:
    """Indices [B,npoint,nsample]. Unused slots repeat the first; by PyTorch3D's rule they hold -1."""
    if rule not in ("pointnet2", "pytorch3d"):
        raise ValueError(f"ball_query: rule must be pointnet2 or pytorch3d, not '{rule}'")
    padding: Literal["first", "minus_one"] = "first" if rule == "pointnet2" else "minus_one"
    return _ops.ball_query(xyz, new_xyz, radius, nsample, padding=padding, index_type="int32")[0]


def grouping_operation(features: Tensor, idx: Tensor) -> Tensor:
    """`features` [B,C,N] at `idx` [B,npoint,nsample], as [B,C,npoint,nsample]."""
    return _ops.group_points(features.transpose(1, 2), idx).permute(0, 3, 1, 2).contiguous()


def three_nn(unknown: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
    """The distances, not squared, and the indices [B,n,3] of the three nearest `known`. No gradient."""
    found = min(3, known.shape[1])
    squares, indices = _ops.knn(known.detach(), unknown.detach(), found, index_type="int32")
    if found < 3:
        indices = torch.nn.functional.pad(indices, (0, 3 - found))
        squares = torch.nn.functional.pad(squares, (0, 3 - found), value=float("inf"))
    return squares.sqrt(), indices


def three_interpolate(features: Tensor, idx: Tensor, weight: Tensor) -> Tensor:
    """`features` [B,c,m] at `idx` [B,n,3], summed by `weight`, as [B,c,n]. The weights get no gradient."""
    blended = (_ops.group_points(features.transpose(1, 2), idx) * weight.detach().unsqueeze(3)).sum(dim=2)
    return blended.transpose(1, 2).contiguous()
