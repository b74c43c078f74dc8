import cases
import pytest
import torch
from cases import arguments
from kernelscope import pointnet2
from torch.testing import assert_close


def on_a_line(xs, device):
    return torch.tensor([[[x, 0.0, 0.0] for x in xs]], device=device)


def test_sampling_skips_the_origin_unless_it_is_exact(device):
    xyz = on_a_line([1, 0, 0.9, 0.03, 0.04], device)
    assert pointnet2.furthest_point_sample(xyz, 3).tolist() == [[0, 4, 2]]
    assert pointnet2.furthest_point_sample(xyz, 3, "exact").tolist() == [[0, 1, 2]]
    assert pointnet2.furthest_point_sample(xyz, 3).dtype == torch.int32


def test_sampling_starts_at_the_first_point_and_repeats_when_it_runs_out(device):
    assert pointnet2.furthest_point_sample(on_a_line([0, 1, 0, 3], device), 6).tolist() == [
        [0, 3, 1, 1, 1, 1]
    ]
    assert pointnet2.furthest_point_sample(on_a_line([0, 0], device), 2).tolist() == [[0, 0]]


def test_ball_query_pads_by_the_rule(device):
    xyz, queries = on_a_line([5, 0.9, 0.1], device), on_a_line([0, 9], device)
    assert pointnet2.ball_query(1, 3, xyz, queries).tolist() == [[[1, 2, 1], [0, 0, 0]]]
    assert pointnet2.ball_query(1, 3, xyz, queries, "pytorch3d").tolist() == [[[1, 2, -1], [-1, -1, -1]]]


def test_grouping_is_channels_first_and_may_be_changed_in_place(device):
    features = torch.rand(2, 5, 20, device=device, requires_grad=True)
    idx = torch.randint(20, (2, 6, 4), device=device)
    wanted = features.gather(2, idx.flatten(1)[:, None].expand(-1, 5, -1)).view(2, 5, 6, 4)
    grouped = pointnet2.grouping_operation(features, idx.int())
    assert_close(grouped, wanted, check_stride=True)
    assert_close(pointnet2.gather_operation(features, idx[..., 0].int()), wanted[..., 0])
    grouped -= 1
    assert_close(torch.autograd.grad(grouped.sum(), features), torch.autograd.grad(wanted.sum(), features))


def test_three_nn_and_interpolation_make_the_feature_propagation(device):
    args = arguments("three_interpolate", device)
    features = args["features"].requires_grad_()
    distances, idx = pointnet2.three_nn(args["queries"], args["known"])
    weight = 1 / (distances + 1e-8)
    got = pointnet2.three_interpolate(features.transpose(1, 2), idx, weight / weight.sum(2, keepdim=True))
    wanted = cases.three_interpolate(**args)[0].transpose(1, 2)
    assert idx.dtype == torch.int32 and got.is_contiguous()
    assert_close(got, wanted)
    assert_close(torch.autograd.grad(got.sum(), features), torch.autograd.grad(wanted.sum(), features))


def test_three_nn_with_one_known_point(device):
    distances, idx = pointnet2.three_nn(on_a_line([3], device), on_a_line([1], device))
    assert distances.tolist() == [[[2, torch.inf, torch.inf]]] and idx.tolist() == [[[0, 0, 0]]]


def propagated(xyz, features):
    """A set abstraction and a feature propagation, through the Function classes."""
    picks = pointnet2.FurthestPointSampling.apply(xyz, 6)
    centres = pointnet2.GatherOperation.apply(xyz.mT, picks).mT
    idx = pointnet2.BallQuery.apply(0.3, 50, xyz, centres)
    pooled = pointnet2.GroupingOperation.apply(features, idx).mean(3)
    distances, nearest = pointnet2.ThreeNN.apply(xyz, centres)
    return picks, idx, nearest, pointnet2.ThreeInterpolate.apply(pooled, nearest, distances)


def test_float64_and_compiled_code_agree_with_the_kernels(device):
    xyz, features = torch.rand(2, 40, 3, device=device), torch.rand(2, 5, 40, device=device).requires_grad_()
    *indices, wanted = propagated(xyz, features)
    compiled = torch.compile(propagated, backend="aot_eager", fullgraph=True)
    for function, dtype in [(propagated, torch.float64), (compiled, torch.float32)]:
        *others, got = function(xyz.to(dtype), features.to(dtype))
        assert_close((others, got), (indices, wanted.to(dtype)), atol=1e-5, rtol=1e-5)
        assert_close(
            *(torch.autograd.grad(each.sum(), features, retain_graph=True) for each in (got, wanted))
        )


@pytest.mark.parametrize("use_xyz, channels", [(True, slice(None)), (False, slice(3, None))])
def test_the_groupers_put_coordinates_before_features(use_xyz, channels, device):
    inputs = [torch.rand(2, *shape, device=device).requires_grad_() for shape in [(30, 3), (6, 3), (5, 30)]]
    xyz, centres, features = inputs
    rows = torch.cat([xyz, features.mT], 2)
    wanted = cases.group_points(rows, cases.ball_query(xyz, centres, 0.375, 4)[0], centres).permute(
        0, 3, 1, 2
    )
    got = pointnet2.QueryAndGroup(0.375, 4, use_xyz)(*inputs)
    assert_close(got, wanted[:, channels])
    slopes = (
        torch.autograd.grad(each.square().sum(), inputs, materialize_grads=True)
        for each in (got, wanted[:, channels])
    )
    assert_close(*slopes)
    assert_close(pointnet2.GroupAll(use_xyz)(xyz, None, features), rows.mT[:, channels, None])
    assert_close(pointnet2.GroupAll(use_xyz)(xyz, None), xyz.mT[:, :, None])


def test_autocast_does_not_round_coordinates(device):
    xyz = torch.rand(2, 30, 3, device=device) + 100
    picks, grouper = pointnet2.furthest_point_sample(xyz, 4), pointnet2.QueryAndGroup(0.4, 4)
    wanted = pointnet2.gather_operation(xyz.mT, picks), grouper(xyz, xyz)
    with torch.autocast(device, torch.bfloat16):
        assert_close((pointnet2.gather_operation(xyz.mT, picks), grouper(xyz, xyz)), wanted, atol=0, rtol=0)


def test_a_grouper_with_nothing_to_group_says_so():
    with pytest.raises(ValueError, match="features must be given if use_xyz is False"):
        pointnet2.QueryAndGroup(1, 1, use_xyz=False)(torch.rand(1, 2, 3), torch.rand(1, 2, 3))


def test_empty_clouds_give_index_zero(device):
    none, one = torch.empty(1, 0, 3, device=device), on_a_line([1], device)
    assert pointnet2.ball_query(1, 2, none, one).tolist() == [[[0, 0]]]
    assert [each.tolist() for each in pointnet2.three_nn(one, none)] == [[[[torch.inf] * 3]], [[[0] * 3]]]
    assert pointnet2.QueryAndGroup(1, 2)(one, none).shape == (1, 3, 0, 2)
