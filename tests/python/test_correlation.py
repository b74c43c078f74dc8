"""`kernelscope.correlation`, with and without `normalize`."""

import cases
import kernelscope
import pytest
import torch
from torch.testing import assert_close


def test_normalize_chooses_the_op(device):
    args = cases.arguments("normalized_correlation", device)
    assert_close(kernelscope.correlation(**args), cases.correlation(**args))
    assert_close(kernelscope.correlation(**args, normalize=True), cases.normalized_correlation(**args))


@pytest.mark.parametrize("length", [0, 1e-14])
def test_a_clamped_norm_has_the_values_and_the_gradient_of_functional_normalize(length, device):
    args = cases.arguments("normalized_correlation", device)
    args["left"][:, :5, 1, 4] *= length
    args["right"][:, 5:, 2, 3] *= length
    found = []
    for dtype, function in [
        (torch.float32, lambda **given: kernelscope.correlation(**given, normalize=True)),
        (torch.float64, cases.normalized_correlation),
    ]:
        given = cases.with_floats(args, lambda t, dtype=dtype: t.detach().to(dtype).requires_grad_())
        volume = function(**given)
        found.append((volume, *torch.autograd.grad(volume.sum(), [given["left"], given["right"]])))
    assert found[1][1].abs().max() > 1e11
    assert_close(*found, atol=1e-4, rtol=1e-2, check_dtype=False)


def test_half_features_whose_squares_overflow_half_are_normalised(device):
    features = torch.full((1, 32, 2, 8), 3e4, dtype=torch.float16, device=device)
    volume = kernelscope.correlation(features, -features, 1, normalize=True)
    assert_close(volume, torch.full_like(volume, -1))


def test_normalize_must_be_a_bool():
    with pytest.raises(TypeError, match="normalize"):
        kernelscope.correlation(**cases.arguments("correlation"), normalize="l2")
