"""One program sums the windows of a strip of rows at one disparity. Try --sweep COLUMNS=64,128,256."""

import torch
import triton
import triton.language as tl

ROWS = 8
COLUMNS = 128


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
    y = tile // tiles_across * ROWS + tl.arange(0, ROWS)[:, None]
    x = tile % tiles_across * COLUMNS + tl.arange(0, COLUMNS)[None, :]
    total = tl.zeros((ROWS, COLUMNS), tl.float32)
    for dy in range(-RADIUS, RADIUS + 1):
        for dx in tl.static_range(-RADIUS, RADIUS + 1):
            inside = (y + dy >= 0) & (y + dy < height) & (x + dx >= 0) & (x + dx < width)
            at = (y + dy) * width + x + dx
            here = tl.load(left + at, mask=inside, other=0.0)
            there = tl.load(right + at - disparity, mask=inside & (x + dx >= disparity), other=0.0)
            total += tl.abs(here - there)
    plane = cost + disparity.to(tl.int64) * height * width
    tl.store(plane + y * width + x, total, mask=(y < height) & (x < width))


def cost_volume(left: torch.Tensor, right: torch.Tensor, disparities: int, radius: int) -> torch.Tensor:
    height, width = left.shape
    cost = left.new_empty(disparities, height, width)
    programs = disparities * triton.cdiv(height, ROWS) * triton.cdiv(width, COLUMNS)
    cost_kernel[(programs,)](left, right, cost, height, width, radius, ROWS, COLUMNS)
    return cost
