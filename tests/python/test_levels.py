"""Where attention's levels lie in its value."""

import subprocess
import sys

import cases
import kernelscope
import pytest
import torch
from kernelscope.deformable import MSDeformAttnFunction
from safetensors.torch import load_file
from torch import Tensor
from torch.testing import assert_close

ops = torch.ops.kernelscope

SHAPES = [[11, 6], [2, 4], [3, 3]]
PIXELS = 100
LAYOUTS = {"padded": [3, 72, 88], "reordered": [30, 15, 0], "overlapping": [0, 60, 62]}
#: Queries, channels and points, which between them reach every GPU kernel.
SIZES = [(7, 8, 4), (1, 32, 3), (PIXELS, 5, 3), (PIXELS, 9, 2), (9000, 32, 4)]
#: Shapes and starts, for a value of 38 pixels.
MISFITS = [
    ([[5, 6], [3, 4]], None, "must add up to the value's pixels"),
    ([[5, 6], [1, 4]], None, "must add up to the value's pixels"),
    ([[5000, 6000], [2, 4]], None, "must add up to the value's pixels"),
    ([[5, 6], [2**32 + 2, 4]], None, "must add up to the value's pixels"),
    ([[5, 6], [-2, -4]], None, "a side that is under 1"),
    ([[5, 0], [2, 4]], [0, 30], "a side that is under 1"),
    ([[5, 6], [2, 4]], [0, 31], "must lie within the value"),
    ([[5, 6], [2, 4]], [-1, 30], "must lie within the value"),
]


def floats(device: str, queries: int, channels: int, points: int) -> list[Tensor]:
    # Odd multiples of 1/128 are on no pixel's centre, where a location has no one gradient.
    locations = (2 * torch.randint(-6, 70, (2, queries, 4, 3, points, 2)) + 1) / 128
    tensors = torch.rand(2, PIXELS, 4, channels), locations, torch.rand(2, queries, 4, 3, points)
    return [tensor.to(device).requires_grad_() for tensor in tensors]


def packed(value: Tensor, starts: list[int]) -> Tensor:
    return torch.cat([value.narrow(1, start, h * w) for start, (h, w) in zip(starts, SHAPES, strict=True)], 1)


@pytest.mark.parametrize("sizes", SIZES, ids=str)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_both_passes_find_each_level_at_its_start(layout: str, sizes: tuple[int, ...], device: str) -> None:
    value, locations, weights = inputs = floats(device, *sizes)
    shapes, starts = torch.tensor(SHAPES, device=device), torch.tensor(LAYOUTS[layout], device=device)
    got = MSDeformAttnFunction.apply(value, shapes, starts, locations, weights, 64)
    wanted = cases.ms_deform_attn(packed(value, LAYOUTS[layout]), shapes, locations, weights)
    assert_close(got, wanted, atol=1e-4, rtol=1e-4)
    gradient = torch.rand_like(got)
    slopes = torch.autograd.grad(wanted, inputs, gradient)
    assert_close(torch.autograd.grad(got, inputs, gradient), slopes, atol=1e-3, rtol=1e-3)
    ordered = ops.ms_deform_attn_backward(gradient, value, shapes, locations, weights, "ordered", starts)
    assert_close(ordered, slopes, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_16_bit_gradient_is_rounded_once_wherever_the_levels_lie(layout: str, device: str) -> None:
    value, locations, weights = (tensor.detach() for tensor in floats(device, 40, 12, 3))
    shapes, starts = torch.tensor(SHAPES, device=device), torch.tensor(LAYOUTS[layout], device=device)
    narrow = torch.rand(2, 40, 48, device=device).half(), value.half()
    rest = shapes, locations, weights, "ordered", starts
    wanted = ops.ms_deform_attn_backward(*(tensor.float() for tensor in narrow), *rest)[0]
    assert_close(
        ops.ms_deform_attn_backward(*narrow, *rest)[0].float(), wanted, atol=1e-6, rtol=2**-11 + 1e-6
    )


def test_a_capture_packs_the_levels_for_the_workbench(tmp_path_factory: pytest.TempPathFactory) -> None:
    value, locations, weights = floats("cpu", 7, 8, 4)
    shapes, starts = torch.tensor(SHAPES), torch.tensor(LAYOUTS["padded"])
    with kernelscope.capture(tmp_path_factory.mktemp("captured")) as capture:
        MSDeformAttnFunction.apply(value, shapes, starts, locations, weights).sum().backward()
    assert len(capture.files) == 2
    for file in capture.files:
        assert_close(load_file(file.path)["value"], packed(value, LAYOUTS["padded"]))


@pytest.mark.parametrize(("shapes", "starts", "message"), MISFITS)
def test_the_cpu_refuses_levels_that_do_not_fit(
    shapes: list[list[int]], starts: list[int] | None, message: str
) -> None:
    args = cases.arguments("ms_deform_attn")
    args |= dict(shapes=torch.tensor(shapes), starts=None if starts is None else torch.tensor(starts))
    with pytest.raises((ValueError, RuntimeError), match=message):
        ops.ms_deform_attn(**args)
    with pytest.raises((ValueError, RuntimeError), match=message):
        ops.ms_deform_attn_backward(torch.rand(2, 7, 16), **args)


# A failed assertion ends the CUDA context, so each call has a process of its own. The call is captured in a
# graph, which fails if it waits for the GPU.
ON_A_GPU = """
import kernelscope, torch
torch.set_default_device("cuda")
shapes, starts, (queries, channels, points), summation = {}
args = dict(value=torch.rand(2, 38, 4, channels), locations=torch.rand(2, queries, 4, 2, points, 2),
            weights=torch.rand(2, queries, 4, 2, points))
op = torch.ops.kernelscope.ms_deform_attn
if summation:
    op = torch.ops.kernelscope.ms_deform_attn_backward
    args |= dict(gradient=torch.rand(2, queries, 4 * channels), summation=summation)
op(**args, shapes=torch.tensor([[5, 6], [2, 4]]))
args |= dict(shapes=torch.tensor(shapes), starts=None if starts is None else torch.tensor(starts))
torch.cuda.synchronize()
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    op(**args)
print("captured", flush=True)
graph.replay()
torch.cuda.synchronize()
"""


@pytest.mark.parametrize(
    ("misfit", "sizes", "summation"),
    [
        (0, (9000, 32, 4), None),
        (1, (38, 5, 3), None),
        (2, (9000, 32, 4), None),
        (2, (38, 5, 3), None),
        (2, (38, 9, 2), None),
        (2, (1, 32, 3), "atomic"),
        (2, (38, 8, 4), "atomic"),
        (2, (38, 8, 4), "ordered"),
        (3, (7, 8, 4), None),
        (4, (38, 8, 4), "atomic"),
        (5, (38, 8, 4), "ordered"),
        (6, (7, 8, 4), None),
        (7, (7, 8, 4), "atomic"),
    ],
    ids=str,
)
def test_a_gpu_asserts_on_them_without_a_wait(
    misfit: int, sizes: tuple[int, ...], summation: str | None, gpu: str
) -> None:
    shapes, starts, message = MISFITS[misfit]
    program = ON_A_GPU.format((shapes, starts, sizes, summation))
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert "captured" in done.stdout, done.stderr
    assert "device-side assert" in done.stderr
    assert message in done.stderr


@pytest.mark.parametrize("sizes", SIZES, ids=str)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_fused_op_finds_each_level_at_its_start(layout: str, sizes: tuple[int, ...], device: str) -> None:
    value, locations, logits = floats(device, *sizes)
    shapes, starts = torch.tensor(SHAPES, device=device), torch.tensor(LAYOUTS[layout], device=device)
    references = torch.rand(2, sizes[0], 3, 2, device=device, requires_grad=True)
    offsets = (
        ((locations - references[:, :, None, :, None]) * shapes.flip(1)[:, None]).detach().requires_grad_()
    )
    inputs = value, references, offsets, logits
    got = kernelscope.fused_deform_attn(value, shapes, *inputs[1:], starts)
    wanted = cases.fused_deform_attn(packed(value, LAYOUTS[layout]), shapes, *inputs[1:])
    assert_close(got, wanted, atol=1e-4, rtol=1e-4)
    gradient = torch.rand_like(got)
    slopes = torch.autograd.grad(wanted, inputs, gradient)
    assert_close(torch.autograd.grad(got, inputs, gradient), slopes, atol=1e-3, rtol=1e-3)
    ordered = ops.fused_deform_attn_backward(gradient, value, shapes, *inputs[1:], "ordered", starts)
    assert_close(ordered, slopes, atol=1e-3, rtol=1e-3)
