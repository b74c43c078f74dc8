"""`corr_lookup` in plain PyTorch: for ONNX, for float64, and for the gradient of the coordinates."""

from collections.abc import Iterator

import torch
from torch import Tensor
from torch.nn import functional

#: A coordinate that is outside every row.
_OUTSIDE = 2.0**31


def _windows(
    volume: Tensor, coordinates: Tensor, levels: int, radius: int
) -> Iterator[tuple[Tensor, Tensor]]:
    """For each level, the cells that are read, [B,H,W,C,2*radius+2], and the upper cells' weight."""
    rows = volume.to(torch.promote_types(volume.dtype, torch.float32))
    x = torch.where(coordinates.abs() < _OUTSIDE, coordinates, _OUTSIDE)[..., None, None]
    offsets = torch.arange(-radius, radius + 2, dtype=torch.int64, device=volume.device)
    for level in range(levels):
        if level > 0:
            rows, x = (rows[..., :-1:2] + rows[..., 1::2]) / 2, x / 2
        # Every cell outside the row is read from one zero at either end.
        cells = (x.floor().long() + offsets + 1).clamp(0, rows.shape[4] + 1)
        padded = functional.pad(rows, (1, 1))
        yield padded.gather(4, cells.expand(-1, -1, -1, rows.shape[3], -1)), x - x.floor()


def _stacked(levels: list[Tensor]) -> Tensor:
    return torch.stack([level.permute(0, 3, 4, 1, 2) for level in levels], dim=1)


def samples(volume: Tensor, coordinates: Tensor, levels: int = 4, radius: int = 4) -> Tensor:
    """The op's output, [B,levels,C,2*radius+1,H,W]."""
    windows = _windows(volume, coordinates, levels, radius)
    blends = [(1 - weight) * cells[..., :-1] + weight * cells[..., 1:] for cells, weight in windows]
    return _stacked(blends).to(volume.dtype)


def slopes(volume: Tensor, coordinates: Tensor, levels: int, radius: int) -> Tensor:
    """Each sample's derivative by its coordinate. At a cell's centre it is the one from the right."""
    windows = _windows(volume, coordinates, levels, radius)
    return _stacked([cells.diff(dim=4) / 2**level for level, (cells, _) in enumerate(windows)])
