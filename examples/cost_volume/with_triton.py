"""One program slides the window down a tile at one disparity. Try --sweep ROWS=16,32,64."""

import torch
import triton
import triton.language as tl

ROWS = 32
COLUMNS = 128


@triton.jit
def row_sum(
    left: tl.tensor,
    right: tl.tensor,
    x: tl.tensor,
    y: int,
    disparity: int,
    height: int,
    width: int,
    RADIUS: tl.constexpr,
) -> tl.tensor:
    total = tl.zeros(x.shape, tl.float32)
    for dx in tl.static_range(-RADIUS, RADIUS + 1):
        inside = (y >= 0) & (y < height) & (x + dx >= 0) & (x + dx < width)
        at = y * width + x + dx
        here = tl.load(left + at, mask=inside, other=0.0)
        there = tl.load(right + at - disparity, mask=inside & (x + dx >= disparity), other=0.0)
        total += tl.abs(here - there)
    return total


@triton.jit
def cost_kernel(
    left: tl.tensor,
    right: tl.tensor,
    cost: tl.tensor,
    height: int,
    width: int,
    RADIUS: tl.constexpr,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
) -> None:
    tiles_across = tl.cdiv(width, COLUMNS)
    tiles = tiles_across * tl.cdiv(height, ROWS)
    disparity = tl.program_id(0) // tiles
    tile = tl.program_id(0) % tiles
    top = tile // tiles_across * ROWS
    x = tile % tiles_across * COLUMNS + tl.arange(0, COLUMNS)
    plane = cost + disparity.to(tl.int64) * height * width
    window = tl.zeros([COLUMNS], tl.float32)
    for y in range(top - RADIUS, top + RADIUS):
        window += row_sum(left, right, x, y, disparity, height, width, RADIUS)
    for y in range(top, tl.minimum(top + ROWS, height)):
        window += row_sum(left, right, x, y + RADIUS, disparity, height, width, RADIUS)
        tl.store(plane + y * width + x, window, mask=x < width)
        window -= row_sum(left, right, x, y - RADIUS, disparity, height, width, RADIUS)


def cost_volume(left: torch.Tensor, right: torch.Tensor, disparities: int, radius: int) -> torch.Tensor:
    height, width = left.shape
    cost = left.new_empty(disparities, height, width)
    programs = disparities * triton.cdiv(height, ROWS) * triton.cdiv(width, COLUMNS)
    cost_kernel[(programs,)](left, right, cost, height, width, radius, ROWS, COLUMNS)
    return cost
