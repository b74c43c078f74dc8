import pytest
import torch
from kernelscope import bevfusion
from torch.testing import assert_close

DTYPES = pytest.mark.parametrize("dtype", [torch.float32, torch.float64])


def summed(rows, coords, shape):
    grid = rows.new_zeros(shape)
    for row, (x, y, z, item) in zip(rows, coords.tolist(), strict=True):
        if all(0 <= place < size for place, size in zip((z, x, y), shape[2:], strict=True)):
            grid[item, :, z, x, y] += row
    return grid


def assert_same(got, wanted, inputs):
    assert got.is_contiguous()
    assert_close(got, wanted)
    seed = torch.rand_like(wanted)
    assert_close(torch.autograd.grad(got, inputs, seed), torch.autograd.grad(wanted, inputs, seed))


@DTYPES
def test_bev_pool_puts_x_before_y(dtype, device):
    feats = torch.rand(60, 5, device=device, dtype=dtype, requires_grad=True)
    coords = torch.stack([torch.randint(n, (60,), device=device) for n in (5, 4, 3, 2)], 1)
    # BEVFusion passes the sizes as tensors.
    got = bevfusion.bev_pool(feats, coords, 2, *torch.tensor([3, 4, 4]))
    assert_same(got, summed(feats, coords, (2, 5, 3, 4, 4)), feats)
    assert_close(bevfusion.bev_pool(feats[:0], coords[:0], 2, 3, 4, 4), torch.zeros_like(got))


def frustum(device, dtype=torch.float32):
    depth, features = (torch.rand(2, 2, n, 3, 4, device=device, dtype=dtype).requires_grad_() for n in (5, 6))
    dx, lower = torch.tensor([[0.5, 1, 2], [-1, -1.5, -2]], device=device)
    return depth, features, torch.randn(2, 2, 5, 3, 4, 3, device=device) * dx * 2, dx, lower + dx / 2


@DTYPES
def test_lift_and_pool_stacks_the_heights_as_channels(dtype, device):
    depth, features, points, dx, bx = inputs = frustum(device, dtype)
    rows = torch.einsum("bndhw,bnchw->bndhwc", depth, features).flatten(0, 4)
    places = ((points - bx) / dx + 0.5).long().flatten(0, 4)
    items = torch.arange(2, device=device).repeat_interleave(len(rows) // 2)
    wanted = summed(rows, torch.cat([places, items[:, None]], 1), (2, 6, 2, 4, 3)).transpose(1, 2)
    with torch.autocast(device, torch.bfloat16):
        got = bevfusion.lift_and_pool(*inputs, torch.tensor([4, 3, 2], device=device))
    assert_same(got, wanted.flatten(1, 2), (depth, features))


def test_points_outside_the_z_bounds_are_dropped_unless_truncation_keeps_them(device):
    heights = [-1.5, -0.5, 0.5, 1.5, torch.nan]
    points = torch.tensor([[1.5, 0.5, z] for z in heights], device=device).view(1, 1, 5, 1, 1, 3)
    depth, dx = 2 ** torch.arange(5.0, device=device).view(1, 1, 5, 1, 1), torch.ones(3, device=device)
    pooled = bevfusion.lift_and_pool(depth, depth[:, :, :1], points, dx, dx / 2, (2, 2, 1))
    assert pooled.tolist() == [[[[0, 0], [6, 0]]]]


def test_a_grid_may_have_more_cells_than_float32_counts(device):
    side = 4099
    coords = torch.tensor([[side - 1, y, 0, 0] for y in (side - 3, side - 2, side - 1, side)], device=device)
    pooled = bevfusion.bev_pool(torch.tensor([[1.0], [2], [4], [8]], device=device), coords, 1, 1, side, side)
    assert (pooled[0, 0, 0, -1, -3:].tolist(), pooled.sum()) == ([1, 2, 4], 7)


def test_it_compiles_to_one_graph(device):
    inputs = *frustum(device), (4, 3, 2)
    compiled = torch.compile(bevfusion.lift_and_pool, backend="aot_eager", fullgraph=True)
    assert_same(compiled(*inputs), bevfusion.lift_and_pool(*inputs), inputs[:2])
