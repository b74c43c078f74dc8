"""Bird's-eye-view pooling. Compiled, the product of depth and features is never stored."""

import torch
from torch import Tensor

from .rows import gather_rows, scatter_rows

__all__ = ["bev_pool", "bev_pool_backward"]

#: Dropped points go to rows past the grid's end, since their atomic adds would queue on a single row.
_SPARE_ROWS = 1024


def bev_pool(
    depth: Tensor, features: Tensor, cells: Tensor, places: Tensor | None, grid_width: int, grid_height: int
) -> Tensor:
    area = grid_width * grid_height
    spares = torch.arange(cells[0].numel(), device=cells.device).view(cells.shape[1:]) % _SPARE_ROWS
    rows = torch.where((cells >= 0) & (cells < area), cells, area + spares)
    sums = scatter_rows(depth.float().unsqueeze(5) * features.float().unsqueeze(2), rows, area + _SPARE_ROWS)
    return sums[:, :area].unflatten(1, (grid_height, grid_width)).to(depth.dtype).contiguous()


def bev_pool_backward(
    gradient: Tensor, depth: Tensor, features: Tensor, cells: Tensor
) -> tuple[Tensor, Tensor]:
    grid = gradient.float().flatten(1, 2)
    is_kept = (cells >= 0) & (cells < grid.shape[1])
    of_product = gather_rows(grid, torch.where(is_kept, cells, 0))
    of_depth = (of_product * features.unsqueeze(2)).sum(5) * is_kept
    of_features = (of_product * (depth * is_kept).unsqueeze(5)).sum(2)
    return of_depth.to(depth.dtype), of_features.to(features.dtype)
