"""The built-in ops through `kernelscope.pytorch3d`."""

from typing import Any

import torch
from kernelscope import pytorch3d
from recording import Graph, gradients, leaves, recorded
from torch import Tensor


def fps(points: Tensor, samples: int) -> Tensor:
    return pytorch3d.sample_farthest_points(points, K=samples)[1]


def ball_query(points: Tensor, queries: Tensor, radius: float, neighbours: int) -> Tensor:
    indices = pytorch3d.ball_query(queries, points, K=neighbours, radius=radius, return_nn=False).idx
    return torch.where(indices < 0, indices[..., :1].clamp(min=0), indices)


def knn(points: Tensor, queries: Tensor, neighbours: int) -> tuple[Tensor, Tensor]:
    found = pytorch3d.knn_points(queries, points, K=neighbours)
    return found.idx, found.dists


def group_points(features: Tensor, indices: Tensor) -> Tensor:
    return pytorch3d.knn_gather(features, indices)


@recorded
def _grouping(gradient: Tensor, indices: Tensor, count: int) -> Graph:
    features = gradient.new_zeros(gradient.shape[0], count, gradient.shape[3], requires_grad=True)
    return group_points(features, indices), [features]


def group_points_backward(grad_grouped: Tensor, indices: Tensor, points: int) -> Any:
    return gradients(_grouping(grad_grouped, indices, points), grad_grouped)


def chamfer(points: Tensor, targets: Tensor) -> Any:
    return pytorch3d.chamfer_distance(points, targets, batch_reduction=None, point_reduction=None)[0]


@recorded
def _chamfer(points: Tensor, targets: Tensor) -> Graph:
    clouds = leaves(points, targets)
    return chamfer(*clouds), clouds


def chamfer_backward(
    grad_distances: Tensor, grad_target_distances: Tensor, points: Tensor, targets: Tensor
) -> Any:
    return gradients(_chamfer(points, targets), grad_distances, grad_target_distances)
