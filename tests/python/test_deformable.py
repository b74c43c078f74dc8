import sys
from types import ModuleType

import cases
import pytest
import torch
from cases import arguments
from kernelscope import deformable
from kernelscope.deformable import MSDeformAttnFunction
from torch.testing import assert_close

EXTENSION = "MultiScaleDeformableAttention"


def test_attention_takes_any_batch_and_half_locations(device):
    value, shapes, locations, weights = arguments("ms_deform_attn", device, batch=65).values()
    got = MSDeformAttnFunction.apply(value, shapes, torch.tensor([0, 30]), locations.half(), weights, 64)
    assert_close(got, cases.ms_deform_attn(value, shapes, locations.half().float(), weights))


@pytest.mark.parametrize(
    "dtype, tolerance", [(torch.float32, 1e-4), (torch.float64, 1e-12), (torch.float16, 0.02)]
)
def test_the_extension_gives_outputs_and_gradients_in_the_inputs_dtype(dtype, tolerance, device):
    args = cases.with_floats(arguments("ms_deform_attn", device), lambda t: t.to(dtype))
    exact = cases.with_floats(args, lambda t: t.double().clone().requires_grad_())
    output = cases.ms_deform_attn(**exact)
    seed = torch.rand_like(output).to(dtype)
    slopes = torch.autograd.grad(output, [exact[key] for key in ("value", "locations", "weights")], seed)
    value, shapes, locations, weights = args.values()
    # The second level is stored first.
    inputs = value.roll(8, 1), shapes, torch.tensor([8, 0], device=device), locations, weights
    with torch.no_grad(), torch.autocast(device, torch.bfloat16):
        got = [
            deformable.ms_deform_attn_forward(*inputs, 2),
            *deformable.ms_deform_attn_backward(*inputs, seed, 2),
        ]
    wanted = [each.to(dtype) for each in (output, slopes[0].roll(8, 1), *slopes[1:])]
    assert_close(got, wanted, atol=tolerance, rtol=tolerance)


def test_no_queries_give_a_zero_gradient(device):
    value, shapes, locations, weights = arguments("ms_deform_attn", device).values()
    inputs = value, shapes, torch.tensor([0, 30]), locations[:, :0], weights[:, :0]
    output = deformable.ms_deform_attn_forward(*inputs, 1)
    assert output.shape == (2, 0, 16)
    assert_close(deformable.ms_deform_attn_backward(*inputs, output, 1)[0], torch.zeros_like(value))


def test_a_level_that_does_not_fit_is_named_in_float64():
    value, shapes, locations, weights = arguments("ms_deform_attn").values()
    with pytest.raises(ValueError, match="level 1, which is 2 x 4 and starts at 31, does not fit"):
        MSDeformAttnFunction.apply(value.double(), shapes, torch.tensor([0, 31]), locations, weights)


def test_install_provides_the_extension_unless_another_is_imported(monkeypatch):
    monkeypatch.setitem(sys.modules, EXTENSION, ModuleType(EXTENSION))
    with pytest.raises(RuntimeError, match="already imported"):
        deformable.install()
    del sys.modules[EXTENSION]
    deformable.install()
    deformable.install()
    assert __import__(EXTENSION).ms_deform_attn_forward is deformable.ms_deform_attn_forward
