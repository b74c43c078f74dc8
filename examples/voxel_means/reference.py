"""Voxel downsampling, as it is usually written in PyTorch."""

import torch


def reference(xyz: torch.Tensor, voxel_size: float) -> tuple[torch.Tensor, torch.Tensor]:
    # PyTorch divides by a scalar differently on the CPU and on a GPU, which would move the points that lie on
    # a voxel's face. One multiplication rounds the same everywhere.
    cells = torch.floor(xyz * (1 / voxel_size)).long()
    _, voxel_of_point, counts = torch.unique(cells, dim=0, return_inverse=True, return_counts=True)
    sums = xyz.new_zeros(len(counts), 3).index_add_(0, voxel_of_point, xyz)
    return sums / counts[:, None], counts.int()
