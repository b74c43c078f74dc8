from types import SimpleNamespace

import cases
import pytest
import torch
from kernelscope import _search, pytorch3d
from torch.nn import functional as F
from torch.testing import assert_close

# The first two use the kernels.
SPACES = pytest.mark.parametrize(
    "dimensions, dtype", [(3, torch.float32), (2, torch.float32), (7, torch.float32), (3, torch.float64)]
)
SIZES = [(9, 20), (4, 3), (0, 5), (6, 0)]


@pytest.fixture(autouse=True)
def several_chunks(monkeypatch):
    monkeypatch.setattr(_search, "CHUNK", 200)


def ragged(device, dimensions=3, dtype=torch.float32, sizes=SIZES):
    lengths = torch.tensor(sizes, device=device).unbind(1)
    clouds = [torch.rand(len(sizes), n, dimensions, device=device, dtype=dtype) for n in (9, 20)]
    return *(cloud.requires_grad_() for cloud in clouds), *lengths


def distances(p1, p2, norm=2):
    return (p1[:, None] - p2).abs().pow(norm).sum(2)


def assert_same_gradients(got, wanted, inputs):
    seed = torch.rand_like(wanted)
    assert_close(*(torch.autograd.grad(each, inputs, seed, retain_graph=True) for each in (got, wanted)))


@SPACES
@pytest.mark.parametrize("norm, K", [(2, 5), (1, 5), (2, 23)])
def test_knn_points_pads_with_zeros(dimensions, dtype, norm, K, device):
    p1, p2, *lengths = ragged(device, dimensions, dtype)
    dists, idx = p1.new_zeros(4, 9, K), torch.zeros(4, 9, K, dtype=torch.int64, device=device)
    for item, (n, m) in enumerate(SIZES):
        found = distances(p1[item, :n], p2[item, :m], norm).topk(min(K, m), largest=False)
        dists[item, :n, : min(K, m)], idx[item, :n, : min(K, m)] = found
    got = pytorch3d.knn_points(p1, p2, *lengths, norm, K, return_nn=True)
    filled = torch.arange(K, device=device) < lengths[1].view(-1, 1, 1)
    assert_close(tuple(got), (dists, idx, cases.group_points(p2, idx) * filled[..., None]))
    assert_same_gradients(got.dists, dists, (p1, p2))
    assert_close(pytorch3d.knn_points(p1.detach(), p2.detach(), *lengths, norm, K)[:2], (dists, idx))


@SPACES
def test_ball_query_pads_with_minus_one(dimensions, dtype, device):
    p1, p2, *lengths = ragged(device, dimensions, dtype)
    radius, idx = dimensions / 8, torch.full((4, 9, 4), -1, device=device)
    for item, (n, m) in enumerate(SIZES):
        for query, row in enumerate(distances(p1[item, :n], p2[item, :m])):
            inside = (row < radius**2).nonzero()[:4, 0]
            idx[item, query, : len(inside)] = inside
    knn = cases.group_points(p2, idx)
    dists = (p1[:, :, None] - knn).square().sum(3) * (idx >= 0)
    got = pytorch3d.ball_query(p1, p2, *lengths, K=4, radius=radius)
    assert (idx[0] >= 0).any()
    assert_close(tuple(got), (dists, idx, knn))
    assert_same_gradients(got.dists, dists, (p1, p2))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_ties_go_to_the_lowest_index_and_the_radius_is_outside(dtype, device):
    line = torch.tensor([1, 0, -1, 0, 1], dtype=dtype, device=device).view(1, 5, 1)
    assert pytorch3d.knn_points(line[:, 1:2], line, K=4).idx.tolist() == [[[1, 3, 0, 2]]]
    assert pytorch3d.ball_query(line[:, 1:2], line, K=3, radius=1).idx.tolist() == [[[1, 3, -1]]]
    assert _search.farthest(line, 5).tolist() == [[0, 2, 1, 3, 4]]


@pytest.mark.parametrize("dimensions", [2, 3, 7])
@pytest.mark.parametrize("random_start", [False, True])
def test_sampling_takes_a_count_for_each_cloud(dimensions, random_start, device):
    _, points, _, lengths = ragged(device, dimensions)
    counts = [22, 5, 2, 1]
    sampled, idx = pytorch3d.sample_farthest_points(points, lengths, counts, random_start)
    assert (idx[:3, 0] != 0).any() == random_start
    wanted = torch.full((4, 22), -1, device=device)
    for item, (_, m) in enumerate(SIZES[:3]):
        count = min(m, counts[item])
        wanted[item, :count] = cases.fps(points[item, None, :m], count, int(idx[item, 0]))
    assert_close((sampled, idx), (cases.group_points(points, wanted[..., None])[:, :, 0], wanted))
    assert sampled.requires_grad


@pytest.mark.parametrize("point_reduction", ["mean", "sum", "max", None])
@pytest.mark.parametrize("norm", [1, 2])
def test_chamfer_distance_weights_and_reduces_both_directions(point_reduction, norm, device):
    x, y, *lengths = ragged(device, sizes=SIZES[:2])
    weights = torch.tensor([0.5, 2], device=device)
    forward, backward = x.new_zeros(2, 9), x.new_zeros(2, 20)
    for item, (n, m) in enumerate(SIZES[:2]):
        table = distances(x[item, :n], y[item, :m], norm) * weights[item]
        forward[item, :n], backward[item, :m] = table.amin(1), table.amin(0)
    options = dict(weights=weights, point_reduction=point_reduction, norm=norm)
    wanted = {
        "mean": forward.sum(1) / lengths[0] + backward.sum(1) / lengths[1],
        "sum": forward.sum(1) + backward.sum(1),
        "max": torch.cat([forward, backward], 1).amax(1),
        None: (forward, backward),
    }[point_reduction]
    assert_close(pytorch3d.chamfer_distance(x, y, *lengths, batch_reduction=None, **options), (wanted, None))
    if point_reduction is not None:
        loss, _ = pytorch3d.chamfer_distance(x, y, *lengths, **options)
        assert_close(loss, wanted.sum() / 2.5)
        assert_same_gradients(loss, wanted.sum() / 2.5, (x, y))


@pytest.mark.parametrize("abs_cosine", [True, False])
def test_chamfer_distance_compares_the_normals_of_cloud_objects(abs_cosine, device):
    x, y, *lengths = ragged(device, sizes=[(4, 20)])
    normals = torch.randn_like(x), torch.randn_like(y)
    clouds = [
        SimpleNamespace(
            points_padded=points.clone, num_points_per_cloud=length.clone, normals_padded=normal.clone
        )
        for points, length, normal in zip((x, y), lengths, normals, strict=True)
    ]
    nearest, idx = distances(x[0, :4], y[0]).min(1)
    cosines = F.cosine_similarity(normals[0][0, :4], normals[1][0, idx])
    got = pytorch3d.chamfer_distance(*clouds, single_directional=True, abs_cosine=abs_cosine)
    assert_close(got, (nearest.mean(), 1 - (cosines.abs() if abs_cosine else cosines).mean()))


def test_empty_clouds_and_zero_weights_give_zeros(device):
    x, y, *_ = ragged(device)
    assert pytorch3d.chamfer_distance(x, y[:, :0])[0] == 0
    assert pytorch3d.chamfer_distance(x[:0], y[:0])[0] == 0
    assert pytorch3d.chamfer_distance(x, y, weights=x.new_zeros(4))[0] == 0
    assert not any(each.any() for each in pytorch3d.knn_points(x, y[:, :0], K=2, return_nn=True))
    assert pytorch3d.ball_query(x, y[:, :0], K=2).idx.eq(-1).all()
    assert pytorch3d.sample_farthest_points(y[:, :0], K=2)[1].tolist() == [[-1, -1]] * 4


@pytest.mark.parametrize(
    "options, message",
    [
        (dict(weights=-torch.ones(4)), "weights must be 0 or more"),
        (dict(y_lengths=torch.full((4,), 21)), "y_lengths must be from 0 to"),
        (dict(point_reduction=None), "batch_reduction must be None"),
        (dict(point_reduction="max", x_normals=torch.ones(4, 9, 3)), "y_normals must be None"),
    ],
)
def test_chamfer_distance_names_a_bad_option(options, message):
    with pytest.raises(ValueError, match=message):
        pytorch3d.chamfer_distance(*ragged("cpu")[:2], **options)


def test_it_compiles_to_one_graph(device):
    def loss(x, y, x_lengths, y_lengths):
        centres, _ = pytorch3d.sample_farthest_points(y, y_lengths, K=3)
        near = pytorch3d.knn_points(centres, x, None, x_lengths, K=2, return_nn=True).knn
        balls = pytorch3d.ball_query(centres, x, K=3, radius=0.5).dists
        return pytorch3d.chamfer_distance(x, y, x_lengths, y_lengths)[0] + near.sum() + balls.sum()

    inputs = ragged(device)
    got, wanted = torch.compile(loss, backend="aot_eager", fullgraph=True)(*inputs), loss(*inputs)
    assert_close(got, wanted)
    assert_same_gradients(got, wanted, inputs[:2])
