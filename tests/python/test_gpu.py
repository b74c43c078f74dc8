import cases
import kernelscope
import pytest
import torch
from cases import FORWARD, arguments, as_tuple, with_floats
from torch.testing import assert_close

ops = torch.ops.kernelscope


def large(op, gpu):
    """Past the size from which the point ops build an index, in a cooperative launch."""
    args = arguments(op, gpu)
    if op in ("fps", "ball_query", "knn"):
        args["points"] = torch.rand(2, 100_000, 3, device=gpu)
    return args


@pytest.mark.parametrize("op", FORWARD)
def test_it_keeps_the_current_streams_order(op, gpu):
    args = large(op, gpu)
    wanted = getattr(ops, op)(**args)
    late = with_floats(args, torch.zeros_like)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(50_000_000)
        for name, tensor in late.items():
            if torch.is_tensor(tensor):
                tensor.copy_(args[name])
        got = getattr(ops, op)(**late)
    torch.cuda.synchronize()
    assert_close(got, wanted)


@pytest.mark.parametrize("op", FORWARD)
def test_a_captured_graph_replays_on_new_data(op, gpu):
    held, fresh = large(op, gpu), large(op, gpu)
    wanted = getattr(ops, op)(**fresh)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        got = getattr(ops, op)(**held)
    for name, tensor in held.items():
        if torch.is_tensor(tensor):
            tensor.copy_(fresh[name])
    graph.replay()
    assert_close(got, wanted)


@pytest.mark.parametrize("op", FORWARD)
def test_it_runs_on_a_device_that_is_not_current(op, gpu):
    if torch.cuda.device_count() < 2:
        pytest.skip("needs two GPUs")
    args = arguments(op, "cuda:1")
    assert_close(as_tuple(getattr(ops, op)(**args)), cases.expected(op, args), atol=1e-4, rtol=1e-5)
    assert torch.cuda.current_device() == 0


def test_mixed_devices_are_named(gpu):
    with pytest.raises(ValueError, match="queries is on the CPU, but points is on cuda:0"):
        kernelscope.knn(torch.rand(1, 9, 3, device=gpu), torch.rand(1, 2, 3), 1)


def test_deterministic_mode_orders_sums_or_refuses(gpu):
    features = torch.rand(1, 4, 16, requires_grad=True)
    indices, gradient = torch.randint(4, (1, 4096, 8)), torch.randn(1, 4096, 8, 16)
    torch.use_deterministic_algorithms(True)
    try:
        on_cpu, on_gpu = (
            torch.autograd.grad(
                kernelscope.group_points(features.to(d), indices.to(d)), features, gradient.to(d)
            )
            for d in ("cpu", gpu)
        )
        with pytest.raises(RuntimeError, match="no deterministic form"):
            kernelscope.bev_pool(**arguments("bev_pool", gpu))
    finally:
        torch.use_deterministic_algorithms(False)
    assert torch.equal(on_cpu[0], on_gpu[0])
