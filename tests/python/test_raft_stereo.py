"""`corr_lookup`'s typed function, and the correlation blocks that are built on it."""

import re

import cases
import kernelscope
import pytest
import torch
from kernelscope.raft_stereo import CorrBlock1D, CorrBlockFast1D
from torch.testing import assert_close


def inputs(device="cpu", dtype=torch.float32):
    left, right = (torch.randn(2, 6, 3, width, device=device, dtype=dtype) for width in (9, 21))
    return left.requires_grad_(), right.requires_grad_(), torch.rand(2, 2, 3, 9, device=device) * 27 - 3


def expected(left, right, coords, levels, radius):
    volume = torch.einsum("bchx,bchd->bhxd", left.double(), right.double()) / 6**0.5
    return cases.corr_lookup(volume.unsqueeze(3), coords[:, 0].double(), levels, radius).flatten(1, 3)


@pytest.mark.parametrize(("dtype", "radius"), [(torch.float32, 4), (torch.float64, 2), (torch.float32, 33)])
def test_a_block_gives_the_samples_and_gradients_of_several_iterations(dtype, radius, device):
    left, right, coords = inputs(device, dtype)
    block = CorrBlock1D(left, right, num_levels=3, radius=radius)
    got = torch.stack([block(coords + step) for step in (0, 1.5)])
    wanted = torch.stack([expected(left, right, coords + step, 3, radius) for step in (0, 1.5)]).float()
    assert_close(got, wanted)
    gradient = torch.randn_like(got)
    gradients = [torch.autograd.grad(output, (left, right), gradient) for output in (got, wanted)]
    assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_only_the_fast_block_returns_16_bits(device):
    left, right, coords = inputs(device, torch.bfloat16)
    fast = CorrBlockFast1D(left, right)(coords)
    assert fast.dtype == torch.bfloat16
    assert_close(fast.double(), expected(left, right, coords, 4, 4), atol=0.05, rtol=0.02)
    assert_close(CorrBlock1D(left, right)(coords), fast.float())


def test_a_block_compiles_whole():
    def look_up(left, right, coords):
        return CorrBlock1D(left, right, radius=2)(coords)

    given = inputs()
    assert_close(torch.compile(look_up, fullgraph=True, backend="aot_eager")(*given), look_up(*given))


def test_autocast_leaves_the_volume_in_its_dtype(device):
    volume, coordinates = torch.randn(2, 3, 4, 16, device=device), torch.rand(2, 3, 4, device=device) * 16
    with torch.autocast(device, torch.bfloat16):
        samples = kernelscope.corr_lookup(volume, coordinates)
    assert_close(samples, cases.corr_lookup(volume.unsqueeze(3), coordinates, 4, 4).flatten(1, 3))


def test_coordinates_that_are_not_finite_give_zeros_in_both_passes(device):
    volume = torch.randn(1, 1, 4, 16, device=device, requires_grad=True)
    coordinates = torch.tensor([[[torch.nan, torch.inf, -torch.inf, 1e30]]], device=device).requires_grad_()
    samples = kernelscope.corr_lookup(volume, coordinates)
    for result in (samples, *torch.autograd.grad(samples.sum(), (volume, coordinates))):
        assert_close(result, torch.zeros_like(result))


def test_bad_input_is_named():
    left, right, coords = inputs()
    with pytest.raises(ValueError, match=re.escape("fmap2 must be [B,C,H,W2], not [2,5,3,21], where C is 6")):
        CorrBlock1D(left, right[:, :5])
    with pytest.raises(ValueError, match=re.escape("[B,2,H,W1], which is [2, 2, 3, 9], not [2, 3, 9, 2]")):
        CorrBlock1D(left, right)(coords.permute(0, 2, 3, 1))
    with pytest.raises(ValueError, match="CorrBlock1D: num_levels must be 1 or more, not 0"):
        CorrBlock1D(left, right, num_levels=0)
    with pytest.raises((ValueError, RuntimeError), match="must be odd"):
        torch.ops.kernelscope.corr_lookup_backward(torch.rand(2, 1, 1, 4, 3, 9), coords[:, 0], 21)
