import cases
import torch
from cases import arguments
from kernelscope import pointnet2
from kernelscope.deformable import MSDeformAttnFunction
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


def test_attention_takes_any_batch_and_half_locations(device):
    value, shapes, locations, weights = arguments("ms_deform_attn", device, batch=65).values()
    got = MSDeformAttnFunction.apply(value, shapes, torch.tensor([0, 30]), locations.half(), weights, 64)
    assert_close(got, cases.ms_deform_attn(value, shapes, locations.half().float(), weights))
