import inspect
import re

import kernelscope
import numpy
import pytest
import torch
from kernelscope import bevfusion, deformable, pointnet2, pytorch3d, torch_cluster
from torch.testing import assert_close

POINTS, BATCH = torch.rand(2, 10, 3), torch.zeros(10, dtype=torch.int64)


def public_functions():
    for module in (kernelscope, bevfusion, deformable, pointnet2, pytorch3d, torch_cluster):
        for name, function in inspect.getmembers(module, inspect.isfunction):
            is_own = module is kernelscope or function.__module__ == module.__name__
            if is_own and not name.startswith("_") and inspect.signature(function).parameters:
                yield pytest.param(function, id=f"{module.__name__}.{name}")


@pytest.mark.parametrize("function", list(public_functions()))
def test_every_argument_of_every_function_is_checked(function):
    for name in inspect.signature(function).parameters:
        with pytest.raises((TypeError, ValueError), match=f"^{function.__name__}: {name} must be .*, not an"):
            function(**{name: object()})


@pytest.mark.parametrize(
    "call, error, message",
    [
        (
            lambda: kernelscope.fps(POINTS[0], BATCH, 0.25),
            TypeError,
            "fps: samples must be an integer or None, not a tensor [10] of int64",
        ),
        (lambda: kernelscope.fps(POINTS, 0.25), TypeError, "samples must be an integer or None, not 0.25"),
        (lambda: kernelscope.fps(POINTS, 2, [9, 9]), TypeError, "lengths must be a tensor or None, not an"),
        (lambda: kernelscope.fps(POINTS.numpy(), 2), TypeError, "not an object of type ndarray"),
        (lambda: kernelscope.fps(POINTS, 2, index_type=torch.int32), ValueError, "be 'int64' or 'int32'"),
        (
            lambda: kernelscope.set_abstraction(POINTS, [POINTS, 1], 1, 1, 1),
            TypeError,
            "tensors, but holds 1",
        ),
        (lambda: kernelscope.set_abstraction(POINTS, [POINTS], 1, 1, 1), ValueError, "three tensors, not 1"),
        (lambda: kernelscope.bev_cells(POINTS, 2, 2), ValueError, "places must be [...,2], not [2,10,3]"),
        (lambda: kernelscope.bias_act(POINTS.sum(), POINTS), ValueError, "x must be [...,C], not []"),
        (lambda: pointnet2.QueryAndGroup(-1.0, 4), ValueError, "QueryAndGroup: radius must be 0 or more"),
        (lambda: pointnet2.gather_operation(POINTS, POINTS[0, :2]), TypeError, "idx must hold integers"),
        (lambda: pointnet2.three_nn(POINTS.mT, POINTS), ValueError, "unknown must be [B,n,3], not [2,3,10]"),
        (lambda: pytorch3d.knn_points(POINTS, POINTS[:1]), ValueError, "not [1,10,3], where N is 2 in p1"),
        (lambda: pytorch3d.knn_points(POINTS, POINTS.to("meta")), ValueError, "p2 is on meta, but p1 is on"),
        (lambda: pytorch3d.knn_points(POINTS, POINTS, norm=3), ValueError, "norm must be 1 or 2, not 3"),
    ],
)
def test_the_error_names_the_argument_and_what_it_should_be(call, error, message):
    with pytest.raises(error, match=re.escape(message)):
        call()


def test_numbers_may_come_from_numpy_or_a_tensor():
    wanted = kernelscope.ball_query(POINTS, POINTS, 1.0, 4)
    for radius, count in [(1, numpy.int64(4)), (numpy.float32(1), 4), (torch.tensor(1.0), torch.tensor(4))]:
        assert_close(kernelscope.ball_query(POINTS, POINTS, radius, count), wanted)


def test_the_checks_compile_and_share_no_limit_on_graphs():
    calls = {kernelscope.fps: (POINTS, 3), kernelscope.knn: (POINTS, POINTS, 2)}
    with torch._dynamo.config.patch(recompile_limit=1):
        for function, args in calls.items():
            assert_close(torch.compile(function, backend="eager", fullgraph=True)(*args), function(*args))
    with pytest.raises(TypeError, match="samples must be an integer"):
        torch.compile(lambda: kernelscope.fps(POINTS, BATCH, 0.25), backend="eager")()
