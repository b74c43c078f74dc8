"""One Triton program per row, forward and backward."""

from typing import Any

import torch
import triton
import triton.language as tl

# The rows whose share of the scale's gradient one program sums. It can be swept: --sweep
# ROWS_PER_PROGRAM=4,16,64
ROWS_PER_PROGRAM = 16


@triton.autotune([triton.Config({}, num_warps=warps) for warps in (4, 8, 16)], key=["BLOCK"])
@triton.jit
def rms_norm_forward(x: tl.tensor, scale: tl.tensor, y: tl.tensor, width: int, BLOCK: tl.constexpr) -> None:
    columns = tl.arange(0, BLOCK)
    inside = columns < width
    offsets = tl.program_id(0).to(tl.int64) * width + columns
    values = tl.load(x + offsets, inside, other=0.0)
    factor = tl.rsqrt(tl.sum(values * values) / width + 1e-6)
    tl.store(y + offsets, values * factor * tl.load(scale + columns, inside), inside)


@triton.jit
def rms_norm_backward(
    x: tl.tensor,
    scale: tl.tensor,
    grad_y: tl.tensor,
    grad_x: tl.tensor,
    shares: tl.tensor,
    rows: int,
    width: int,
    ROWS: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    columns = tl.arange(0, BLOCK)
    program = tl.program_id(0).to(tl.int64)
    scales = tl.load(scale + columns, columns < width, other=0.0)
    share = tl.zeros([BLOCK], tl.float32)
    for step in range(ROWS):
        row = program * ROWS + step
        inside = (columns < width) & (row < rows)
        values = tl.load(x + row * width + columns, inside, other=0.0)
        upstream = tl.load(grad_y + row * width + columns, inside, other=0.0)
        factor = tl.rsqrt(tl.sum(values * values) / width + 1e-6)
        normalised = values * factor
        along = tl.sum(upstream * scales * normalised) / width
        tl.store(grad_x + row * width + columns, factor * (upstream * scales - along * normalised), inside)
        share += upstream * normalised
    tl.store(shares + program * width + columns, share, columns < width)


class RmsNorm(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: torch.Tensor, scale: torch.Tensor) -> torch.Tensor:
        context.save_for_backward(x, scale)
        rows, width = x.shape
        assert width <= 65536, "a row must fit in registers"
        y = torch.empty_like(x)
        rms_norm_forward[(rows,)](x, scale, y, width, BLOCK=triton.next_power_of_2(width))
        return y

    @staticmethod
    def backward(context: Any, grad_y: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        x, scale = context.saved_tensors
        rows, width = x.shape
        programs = triton.cdiv(rows, ROWS_PER_PROGRAM)
        grad_x, shares = torch.empty_like(x), x.new_empty(programs, width)
        rms_norm_backward[(programs,)](
            x,
            scale,
            grad_y.contiguous(),
            grad_x,
            shares,
            rows,
            width,
            ROWS_PER_PROGRAM,
            triton.next_power_of_2(width),
            num_warps=8,
        )
        return grad_x, shares.sum(dim=0)


class ModelNew(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale = torch.nn.Parameter(torch.empty(width))  # it gets the reference's values

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return RmsNorm.apply(x, self.scale)
