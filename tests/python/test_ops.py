import re

import cases
import kernelscope
import pytest
import torch
from cases import DENSE, DIFFERENTIABLE, FORWARD, GATHERS, arguments, as_tuple, with_floats
from torch.testing import assert_close

ops = torch.ops.kernelscope


def call(op, args):
    return as_tuple(getattr(ops, op)(**args))


def wanting_gradients(args, dtype=None):
    return with_floats(args, lambda t: t.detach().to(dtype).requires_grad_())


def gradients(outputs, args):
    floats = [output for output in outputs if output.is_floating_point()]
    loss = sum(
        (o * torch.arange(o.numel(), device=o.device).view(o.shape).sin().half()).sum() for o in floats
    )
    return torch.autograd.grad(loss, [v for v in args.values() if torch.is_tensor(v) and v.requires_grad])


@pytest.mark.parametrize("op", FORWARD)
def test_equals_plain_pytorch(op, device):
    args = arguments(op, device)
    assert_close(call(op, args), cases.expected(op, args), atol=1e-4, rtol=1e-5)


@pytest.mark.parametrize("op", DIFFERENTIABLE)
def test_every_float_input_gets_float64_autograds_gradient(op, device):
    args = wanting_gradients(arguments(op, device))
    exact = wanting_gradients(args, torch.float64)
    wanted = gradients(cases.expected(op, exact), exact)
    assert all(gradient.abs().max() > 0.1 for gradient in wanted)
    assert_close(gradients(call(op, args), args), wanted, atol=1e-4, rtol=1e-4, check_dtype=False)


@pytest.mark.parametrize("op", ["group_points", "correlation", "bev_pool", "bias_act"])
def test_gradcheck_passes_on_the_smooth_ops(op, device):
    args = wanting_gradients(arguments(op, device, batch=1))
    with pytest.warns(UserWarning, match="double precision"):
        assert torch.autograd.gradcheck(
            getattr(ops, op), tuple(args.values()), eps=1e-2, atol=1e-3, nondet_tol=1e-5
        )


@pytest.mark.parametrize("op", FORWARD)
def test_opcheck(op, device):
    args = arguments(op, device)
    results = torch.library.opcheck(
        getattr(ops, op), (), wanting_gradients(args) if op in DIFFERENTIABLE else args
    )
    assert set(results.values()) == {"SUCCESS"}


@pytest.mark.parametrize("op", [op for op in DIFFERENTIABLE if op not in ("knn", "set_abstraction")])
def test_opcheck_on_the_backward_pass(op, device):
    args = arguments(op, device)
    gradient, *others = call(op, args)
    if op.startswith("group_"):
        given = (args["indices"], 20)
    elif op == "three_interpolate":
        given = (*others, 12)
    elif op == "chamfer":
        given = (others[0], *args.values(), *others[1:])
    elif op == "interpolate_channels_first":
        given = (args["indices"], args["weights"], 12)
    elif op == "corr_lookup":
        given = (args["coordinates"], 13)
    else:
        given = tuple(value for value in args.values() if not isinstance(value, int))
    assert set(torch.library.opcheck(getattr(ops, f"{op}_backward"), (gradient, *given)).values()) == {
        "SUCCESS"
    }


@pytest.mark.parametrize("op", FORWARD)
def test_strided_and_unaligned_inputs_give_the_same(op, device):
    def strided(t):
        return torch.stack([t, t], -1)[..., 0]

    def unaligned(t):
        return torch.cat([t.flatten()[:1], t.flatten()])[1:].view(t.shape)

    args = arguments(op, device)
    for change in (strided, unaligned):
        assert_close(
            call(op, {k: change(v) if torch.is_tensor(v) else v for k, v in args.items()}), call(op, args)
        )


@pytest.mark.parametrize("op", FORWARD)
def test_an_empty_batch_gives_empty_outputs(op, device):
    shapes = [(0, *output.shape[1:]) for output in call(op, arguments(op, device))]
    assert [output.shape for output in call(op, arguments(op, device, batch=0))] == shapes


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("op", DENSE)
def test_autocast_lowers_features_and_not_coordinates(op, dtype, device):
    args = wanting_gradients(arguments(op, device))
    with torch.autocast(device, dtype):
        outputs = call(op, args)
    assert outputs[0].dtype == dtype
    assert_close(outputs, call(op, {k: v.to(dtype) if k in DENSE[op] else v for k, v in args.items()}))
    for got, wanted in zip(gradients(outputs, args), gradients(call(op, args), args), strict=True):
        assert_close(got, wanted, atol=0.03 * wanted.abs().max().item(), rtol=0)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("op", GATHERS)
def test_16_bit_features_are_rounded_once_in_both_passes(op, dtype, device):
    args = arguments(op, device)
    args["features"] = args["features"].to(dtype)
    args, wide = wanting_gradients(args), wanting_gradients(args, torch.float32)
    output, wanted = call(op, args)[0], call(op, wide)[0]
    assert_close(output, wanted.to(dtype), atol=0, rtol=0)
    gradient = torch.randn_like(output)
    output.backward(gradient)
    wanted.backward(gradient.float())
    for name, value in args.items():
        if value.is_floating_point():
            assert_close(value.grad, wide[name].grad.to(value.dtype))


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("op", GATHERS)
def test_autocast_keeps_the_dtype_of_gathered_features_and_raises_the_rest(op, dtype, device):
    args = with_floats(arguments(op, device), lambda t: t.to(dtype))
    with torch.autocast(device, torch.bfloat16):
        outputs = call(op, args)
    assert outputs[0].dtype == dtype
    assert_close(outputs, call(op, with_floats(args, torch.Tensor.float) | {"features": args["features"]}))


def everything(args):
    """Through the typed functions."""
    layer = dict(args["set_abstraction"])
    layers = [layer.pop(f"layer{i}") for i in (1, 2, 3)]
    outputs = list(kernelscope.set_abstraction(layers=layers, **layer))
    outputs.extend(kernelscope.voxelize(args["voxelize"]["features"], [0.5] * 3, [0, 0, 0, 1, 1, 1], 4, 6))
    outputs.append(kernelscope.correlation(**args["normalized_correlation"], normalize=True))
    for op in FORWARD:
        if op not in ("set_abstraction", "voxelize", "normalized_correlation"):
            outputs += as_tuple(getattr(kernelscope, op)(**args[op]))
    return outputs


def test_it_compiles_whole_with_gradients_and_a_dynamic_batch(device):
    compiled = torch.compile(everything, fullgraph=True, backend="aot_eager")
    for batch, stance in ((9, "default"), (11, "fail_on_recompile")):
        args = {op: arguments(op, device, batch) for op in FORWARD}
        args |= {op: wanting_gradients(args[op]) for op in DIFFERENTIABLE}
        for each in args.values():
            for tensor in each.values():
                if torch.is_tensor(tensor) and len(tensor) == batch:
                    torch._dynamo.mark_dynamic(tensor, 0)
        flat = {(op, name): value for op in DIFFERENTIABLE for name, value in args[op].items()}
        with torch.compiler.set_stance(stance):
            outputs = compiled(args)
        assert_close(outputs, everything(args))
        assert_close(gradients(outputs, flat), gradients(everything(args), flat), atol=1e-4, rtol=1e-4)


def test_inductor_runs_it_with_a_count_that_follows_the_input(device):
    def sample(points):
        return kernelscope.fps(points, points.shape[1] // 4)

    compiled = torch.compile(sample, fullgraph=True, dynamic=True)
    for count, stance in ((40, "default"), (100, "fail_on_recompile")):
        points = torch.rand(2, count, 3, device=device)
        with torch.compiler.set_stance(stance):
            assert_close(compiled(points), cases.fps(points, count // 4))


def test_the_layers_may_be_a_modules_parameters():
    args = arguments("set_abstraction")
    wanted = call("set_abstraction", args)
    layers = torch.nn.ParameterList(args.pop(f"layer{i}") for i in (1, 2, 3))
    for given in (layers, layers.parameters()):
        assert_close(kernelscope.set_abstraction(layers=given, **args), wanted)


def test_lengths_may_be_int32_on_the_cpu(device):
    points = torch.rand(2, 6, 3, device=device)
    picks = kernelscope.fps(points, 4, torch.tensor([6, 2], dtype=torch.int32), index_type="int32")
    assert picks.dtype == torch.int32 and picks[1].tolist() == [0, 1, -1, -1]


def test_a_query_on_a_known_point_has_finite_gradients(device):
    known = torch.rand(1, 5, 3, device=device, requires_grad=True)
    features = torch.rand(1, 5, 2, device=device)
    kernelscope.three_interpolate(known, known, features, torch.tensor([2])).sum().backward()
    assert known.grad.isfinite().all()


def test_chamfer_gives_padding_no_distance_and_no_gradient(device):
    points, targets = wanting_gradients(arguments("chamfer", device)).values()
    found = kernelscope.chamfer(points, targets, torch.tensor([5, 70]), torch.tensor([19, 0]))
    assert_close(found[0][:1, :5], cases.chamfer(points[:1, :5], targets[:1])[0])
    (found[0].sum() + found[1].sum()).backward()
    assert found[2][0, 5:].eq(-1).all() and found[2][1].eq(-1).all()
    assert not any(t.any() for t in (found[0][0, 5:], found[0][1], points.grad[0, 5:], points.grad[1]))


def test_voxelize_takes_mmcvs_arguments_and_passes_gradients_to_the_kept_points(device):
    points = torch.rand(2, 70, 4, device=device, requires_grad=True)
    grid = list(cases.GRID.values())
    got = kernelscope.voxelize(points, grid[:3], torch.tensor(grid[3:]).numpy(), 4, 10)
    wanted = cases.voxelize(points[..., :3], points, 4, 10, **cases.GRID)
    assert_close(tuple(got), wanted)
    assert_close(gradients(got, {"points": points}), gradients(wanted, {"points": points}))
    with pytest.raises(ValueError, match="point_cloud_range must be 6 numbers, not 3"):
        kernelscope.voxelize(points, grid[:3], grid[:3], 4, 10)
    with pytest.raises(ValueError, match="points must have 3 channels or more, not 2"):
        kernelscope.voxelize(points[..., :2], grid[:3], grid[3:], 4, 10)


def test_bias_act_takes_any_number_of_axes():
    x, bias = torch.randn(2, 3, 4, 5), torch.randn(5)
    assert_close(kernelscope.bias_act(x, bias), torch.nn.functional.gelu(x + bias))


def test_cells_follow_the_rule():
    places = torch.tensor([[-0.5, 1.5], [2.5, 0.5], [3.0, 0.0], [torch.nan, 0.0]])
    assert kernelscope.bev_cells(places, 2, 3).tolist() == [-1, 2, -1, -1]
    assert kernelscope.bev_cells(places, 2, 3, "bevfusion").tolist() == [3, 2, -1, -1]


@pytest.mark.parametrize(
    ("op", "change", "message"),
    [
        ("fps", dict(points=torch.rand(70, 3)), "fps: points must be [B,N,3], not [70,3]"),
        ("fps", dict(points=torch.rand(2, 3, 70)), "fps: points must be [B,N,3], not [2,3,70]"),
        ("fps", dict(points=torch.rand(2, 70, 3).double()), "points must be float32, not another type"),
        ("fps", dict(samples=71), "samples must be from 1 to the point count"),
        ("fps", dict(samples=-1), "samples must be from 1 to 2^30, not -1"),
        ("fps", dict(index_type="long"), "index_type must be int64 or int32, not 'long'"),
        ("ball_query", dict(radius=float("nan")), "radius must be 0 or more"),
        ("knn", dict(queries=torch.rand(3, 9, 3)), "not [3,9,3], where B is 2 in points"),
        ("knn", dict(points=torch.rand(2, 0, 3)), "a cloud has no points"),
        ("group_points", dict(indices=torch.rand(2, 6, 4)), "indices must be int32 or int64, not float32"),
        ("group_points", dict(features=torch.rand(2, 20, 2)), "three channels"),
        ("chamfer", dict(targets=torch.rand(2, 0, 3)), "a cloud has no points"),
        ("voxelize", dict(max_y=-1), "the range along y must hold from 1 to 2^24 voxels"),
        ("voxelize", dict(size_z=0), "size_z must be 1e-30 or more"),
        ("fused_deform_attn", dict(references=torch.rand(2, 7, 2, 3)), "must be 2, for points, or 4"),
        ("fused_deform_attn", dict(logits=torch.rand(2, 7, 2, 2, 4).half()), "logits is float16, but value"),
        ("correlation", dict(groups=4), "4 groups do not divide the 6 channels"),
        ("corr_lookup", dict(levels=9), "levels must be at most 8"),
        ("corr_lookup", dict(radius=33), "radius must be at most 32"),
        ("corr_lookup", dict(coordinates=torch.rand(2, 3, 4)), "not [2,3,4], where W is 5 in volume"),
        ("bias_act", dict(bias=torch.rand(12).half()), "bias is float16, but x is float32"),
    ],
)
def test_bad_input_is_named(op, change, message):
    with pytest.raises((ValueError, RuntimeError), match=re.escape(message)):
        call(op, arguments(op) | change)


@pytest.mark.parametrize(
    "schema",
    [
        "fps(Tensor points, SymInt samples, Tensor? lengths=None, int start=0, "
        'str index_type="int64") -> Tensor',
        "group_points_backward(Tensor grad_grouped, Tensor indices, SymInt points, "
        'str summation="atomic") -> Tensor',
        "ms_deform_attn_backward(Tensor gradient, Tensor value, Tensor shapes, Tensor locations, "
        'Tensor weights, str summation="atomic", Tensor? starts=None) -> (Tensor, Tensor, Tensor)',
        "correlation_backward(Tensor gradient, Tensor left, Tensor right) -> (Tensor, Tensor)",
        "bev_pool(Tensor depth, Tensor features, Tensor cells, SymInt grid_height, "
        "SymInt grid_width) -> Tensor",
    ],
)
def test_the_schemas_that_the_specs_generate_stay_as_saved_models_have_them(schema):
    assert str(getattr(ops, schema.split("(")[0]).default._schema) == f"kernelscope::{schema}"


def test_a_wrong_rank_is_named_while_tracing():
    with pytest.raises(ValueError, match=re.escape("fps: points must be [B,N,3], not [70,3]")):
        ops.fps(torch.empty(70, 3, device="meta"), 5)


def test_a_second_derivative_is_refused():
    args = wanting_gradients(arguments("bias_act"))
    (slope,) = torch.autograd.grad(ops.bias_act(**args).sum(), args["x"], create_graph=True)
    with pytest.raises(NotImplementedError, match="second derivatives"):
        slope.sum().backward()
