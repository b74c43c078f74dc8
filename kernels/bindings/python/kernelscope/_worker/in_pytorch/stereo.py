"""Correlation as a band of each row's matrix product, and its lookup as gathers that store no pyramid."""

import torch
from torch import Tensor
from torch.nn import functional

__all__ = [
    "correlation",
    "correlation_backward",
    "normalized_correlation",
    "normalized_correlation_backward",
    "corr_lookup",
    "corr_lookup_backward",
]

_MIN_NORM = 1e-12


def count_products(left: Tensor, groups: int) -> int:
    """The elements that a correlation stores for its matrix products."""
    batch, _, height, width = left.shape
    return int(batch * groups * height * width * width)


def _by_row(features: Tensor, groups: int) -> Tensor:
    """[B,C,H,W] as [B,G,H,C/G,W]. Most CPUs multiply 16-bit matrices far more slowly than float32 ones."""
    rows = features.unflatten(1, (groups, -1)).transpose(2, 3)
    return rows if rows.is_cuda else rows.float()


def _by_channel(rows: Tensor) -> Tensor:
    return rows.transpose(2, 3).flatten(1, 2).contiguous()


def _gather_or_zero(rows: Tensor, places: Tensor) -> Tensor:
    """Along the last axis. `places` is broadcast over the others."""
    length = rows.shape[-1]
    found = rows.gather(-1, places.clamp(0, length - 1).expand(*rows.shape[:-1], -1))
    return torch.where((places >= 0) & (places < length), found, 0)


def _volume(left: Tensor, right: Tensor, disparities: int, scale: float) -> Tensor:
    """The factors are by row. The scale is applied before a 16-bit product is rounded."""
    products = torch.baddbmm(
        left.new_empty(()), left.flatten(0, 2).mT, right.flatten(0, 2), beta=0, alpha=scale
    ).unflatten(0, left.shape[:3])
    columns = torch.arange(left.shape[4], device=left.device).unsqueeze(1)
    band = _gather_or_zero(products, columns - torch.arange(disparities, device=left.device))
    return band.permute(0, 1, 4, 2, 3).contiguous()


def _volume_gradients(gradient: Tensor, left: Tensor, right: Tensor, scale: float) -> list[Tensor]:
    columns = torch.arange(left.shape[4], device=left.device)
    band = _gather_or_zero(gradient.permute(0, 1, 3, 4, 2), columns.unsqueeze(1) - columns).flatten(0, 2)
    band = band.to(left.dtype)
    return [
        torch.baddbmm(left.new_empty(()), other.flatten(0, 2), matrix, beta=0, alpha=scale).view(left.shape)
        for other, matrix in ((right, band.mT), (left, band))
    ]


def correlation(left: Tensor, right: Tensor, disparities: int, groups: int) -> Tensor:
    volume = _volume(_by_row(left, groups), _by_row(right, groups), disparities, groups / left.shape[1])
    return volume.to(left.dtype)


def correlation_backward(gradient: Tensor, left: Tensor, right: Tensor) -> list[Tensor]:
    groups = gradient.shape[1]
    found = _volume_gradients(gradient, _by_row(left, groups), _by_row(right, groups), groups / left.shape[1])
    return [_by_channel(each).to(left.dtype) for each in found]


def _units(features: Tensor, groups: int) -> Tensor:
    """In float32, since the op never rounds them to 16 bits."""
    return functional.normalize(_by_row(features, groups).float(), dim=3, eps=_MIN_NORM)


def normalized_correlation(left: Tensor, right: Tensor, disparities: int, groups: int) -> Tensor:
    return _volume(_units(left, groups), _units(right, groups), disparities, 1).to(left.dtype)


def normalized_correlation_backward(gradient: Tensor, left: Tensor, right: Tensor) -> list[Tensor]:
    groups = gradient.shape[1]
    units = _units(left, groups), _units(right, groups)
    found = []
    for features, unit, of_unit in zip(
        (left, right), units, _volume_gradients(gradient, *units, 1), strict=True
    ):
        norms = _by_row(features, groups).float().norm(dim=3, keepdim=True)
        along = (unit * of_unit).sum(3, keepdim=True) * (norms >= _MIN_NORM)
        found.append(_by_channel((of_unit - unit * along) / norms.clamp(min=_MIN_NORM)).to(left.dtype))
    return found


def _window(coordinates: Tensor, level: int, radius: int) -> tuple[Tensor, Tensor]:
    """Each pixel's first cell, and the weight of a sample's upper cell, as [B,H,W,1,1]."""
    x = coordinates[..., None, None] / 2**level
    return x.floor().long() - radius, x - x.floor()


def corr_lookup(volume: Tensor, coordinates: Tensor, levels: int, radius: int) -> Tensor:
    samples = []
    for level in range(levels):
        first, weight = _window(coordinates, level, radius)
        size = 2**level
        places = first * size + torch.arange((2 * radius + 2) * size, device=volume.device)
        places = places.masked_fill(places >= volume.shape[4] // size * size, -1)
        cells = _gather_or_zero(volume, places).float().unflatten(4, (-1, size)).mean(5)
        samples.append(torch.lerp(cells[..., :-1], cells[..., 1:], weight).permute(0, 3, 4, 1, 2))
    return torch.stack(samples, 1).to(volume.dtype)


def corr_lookup_backward(gradient: Tensor, coordinates: Tensor, disparities: int) -> Tensor:
    places = torch.arange(disparities, device=gradient.device)
    sums = gradient.new_zeros((), dtype=torch.float32)
    for level, of_level in enumerate(gradient.permute(1, 0, 4, 5, 2, 3).float()):
        first, weight = _window(coordinates, level, gradient.shape[3] // 2)
        size = 2**level
        sample = places // size - first
        terms = torch.lerp(_gather_or_zero(of_level, sample), _gather_or_zero(of_level, sample - 1), weight)
        sums = sums + terms * ((places < disparities // size * size) / size)
    return sums.to(gradient.dtype)
