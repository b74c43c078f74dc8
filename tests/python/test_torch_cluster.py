import math

import cases
import pytest
import torch
from kernelscope import _packed, torch_cluster
from torch.nn import functional as F
from torch.testing import assert_close

BATCHES = pytest.mark.parametrize(
    "sizes",
    [[12], [8, 8], [9, 0, 3, 12, 1], [2, 90, 1, 3, 0, 2, 5, 3, 1]],
    ids=["one", "equal", "ragged", "uneven"],
)
SPACES = pytest.mark.parametrize(
    "features, dtype", [(3, torch.float32), (2, torch.float16), (6, torch.float32), (3, torch.float64)]
)


def packed(sizes, device, features=3, dtype=torch.float32):
    batch = torch.repeat_interleave(torch.tensor(sizes, device=device))
    return torch.rand(len(batch), features, device=device).to(dtype), batch


def table(x, y, batch_x, batch_y):
    squares = cases.squares(x[None].double(), y[None].double())[0]
    return squares.masked_fill(batch_y[:, None] != batch_x, torch.inf)


def nearest(distances, k):
    values, columns = (each[:, :k] for each in distances.sort(stable=True))
    return torch.stack([values.isfinite().nonzero()[:, 0], columns[values.isfinite()]])


def first_within(distances, r, most):
    inside = distances < r * r
    return (inside & (inside.cumsum(1) <= most)).nonzero().T


@BATCHES
@SPACES
def test_searches_stay_in_each_cloud(sizes, features, dtype, device):
    (x, batch_x), (y, batch_y) = (packed(each, device, features, dtype) for each in (sizes, sizes[::-1]))
    distances, r = table(x, y, batch_x, batch_y), features / 6
    assert_close(torch_cluster.knn(x, y, 4, batch_x, batch_y), nearest(distances, 4))
    got = torch_cluster.radius(x, y, r, batch_x, batch_y, 3, batch_size=len(sizes) + 1)
    assert_close(got, first_within(distances, r, 3))


@BATCHES
@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("most", [3, 200])
def test_graphs_follow_loop_and_flow(sizes, loop, most, device):
    x, batch = packed(sizes, device)
    distances = table(x, x, batch, batch).fill_diagonal_(0 if loop else torch.inf)
    assert_close(torch_cluster.knn_graph(x, most, batch, loop), nearest(distances, most).flip(0))
    got = torch_cluster.radius_graph(x, 0.5, batch, loop, most, "target_to_source")
    assert_close(got, first_within(distances, 0.5, most))


def test_duplicate_points_get_k_neighbours_and_no_loop(device):
    edges = torch_cluster.knn_graph(torch.zeros(4, device=device), 2)
    assert edges.tolist() == [[1, 2, 0, 2, 0, 1, 0, 1], [0, 0, 1, 1, 2, 2, 3, 3]]


@pytest.mark.parametrize("features", [3, 5])
def test_cosine_ignores_length_and_puts_a_zero_vector_last(features, device):
    x, y = torch.randn(20, features, device=device), torch.randn(6, features, device=device)
    distances = 1 - F.cosine_similarity(y[:, None], x, dim=2)
    x[0], distances[:, 0] = 0, 3
    assert_close(torch_cluster.knn(x, y, 20, cosine=True), nearest(distances, 20))


@BATCHES
@SPACES
@pytest.mark.parametrize("random_start", [False, True])
def test_fps_takes_the_ratio_of_each_cloud(sizes, features, dtype, random_start, device):
    x, batch = packed(sizes, device, features, dtype)
    picks = torch_cluster.fps(x, batch, 0.25, random_start)
    counts, first = [math.ceil(size / 4) for size in sizes], 0
    for cloud, got in zip(x.double().split(sizes), picks.split(counts), strict=True):
        if len(cloud) > 0:
            start = int(got[0]) - first if random_start else 0
            assert_close(got, cases.fps(cloud[None], len(got), start)[0] + first)
        first += len(cloud)


def test_fps_takes_offsets_and_a_ratio_for_each_cloud(device):
    x = torch.arange(10.0, device=device)
    ratio = torch.tensor([0.5, 1], device=device)
    for ptr in ([1, 7, 9], torch.tensor([1, 7, 9], device=device)):
        assert torch_cluster.fps(x, None, ratio, False, ptr=ptr).tolist() == [1, 6, 3, 7, 8]
    assert {int(torch_cluster.fps(x[:3], ratio=0.1)) for _ in range(40)} == {0, 1, 2}


def test_more_clouds_than_are_assumed(device):
    sizes = [700] + [3] * _packed.ASSUMED_CLOUDS
    x, batch = packed(sizes, device)
    distances = table(x, x, batch, batch).fill_diagonal_(torch.inf)
    assert_close(torch_cluster.knn_graph(x, 2, batch), nearest(distances, 2).flip(0))
    assert batch[torch_cluster.fps(x, batch, 0.5)].bincount().tolist() == [350] + [2] * _packed.ASSUMED_CLOUDS


def test_a_huge_limit_on_neighbours_costs_no_more_than_the_longest_cloud(device):
    x, batch = packed([2] * 20_000, device)
    edges = torch_cluster.radius_graph(x, 9.0, batch, max_num_neighbors=1 << 30)
    assert_close(edges[0], edges[1] ^ 1)
    assert edges.shape == (2, len(x)) and edges.untyped_storage().nbytes() <= 4 * edges.nbytes


def test_random_starts_follow_the_seed_and_differ_between_clouds(device):
    x, batch = packed([50] * 40, device)
    picks = [torch.manual_seed(seed) and torch_cluster.fps(x, batch, 0.01) for seed in (1, 1, 2)]
    assert_close(batch[picks[0]], torch.arange(40, device=device))
    assert picks[0].equal(picks[1]) and not picks[0].equal(picks[2]) and len((picks[0] % 50).unique()) > 15


def test_no_points_give_no_edges(device):
    x, batch = packed([4], device)
    assert torch_cluster.knn(x[:0], x, 2).shape == torch_cluster.radius(x, x[:0], 1.0).shape == (2, 0)
    assert torch_cluster.knn(x, x, 2, batch, batch + 1).shape == (2, 0)
    assert torch_cluster.fps(x[:0], batch[:0]).shape == (0,)


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda x, batch: torch_cluster.knn_graph(x, 2, batch.flip(0)), "knn_graph: batch must be sorted"),
        (lambda x, batch: torch_cluster.knn(x, x, 2, batch), "batch_x and batch_y must both be given"),
        (lambda x, batch: torch_cluster.knn(x, x[:, :2], 2), "y must have the 3 features of x, not 2"),
        (lambda x, batch: torch_cluster.fps(x, batch, batch_size=1), "batch must hold values from 0 to 0"),
        (lambda x, batch: torch_cluster.fps(x, batch[1:]), "each of its 7 points, not 6"),
        (lambda x, batch: torch_cluster.fps(x, batch, 512), "ratio must be above 0 and at most 1"),
        (lambda x, batch: torch_cluster.fps(x, ptr=[0, 9]), "ptr must be sorted offsets from 0 to 7"),
    ],
)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_bad_batch_is_named(call, message, dtype, device):
    with pytest.raises(ValueError, match=message):
        call(*packed([3, 4], device, dtype=dtype))


def test_batch_norm_compiles_on_samples_and_on_edges_that_are_promised():
    norm = torch.nn.BatchNorm1d(3).eval()

    def layer(x, batch):
        picks = torch_cluster.fps(x, batch, 0.5, random_start=False)
        _, col = torch_cluster.radius(x, x[picks], 0.5, batch, batch[picks])
        torch._check(col.shape[0] > 0)
        return norm(x[picks]), norm(x[col])

    inputs = packed([9, 4], "cpu")
    assert_close(torch.compile(layer, backend="eager", fullgraph=True)(*inputs), layer(*inputs))


def test_it_compiles_to_one_graph(device):
    def layer(x, batch):
        picks = torch_cluster.fps(x, batch, 0.5, random_start=False)
        row, col = torch_cluster.radius(x, x[picks], 0.5, batch, batch[picks])
        return x[col] - x[picks][row], torch_cluster.knn_graph(x[picks], 2, batch[picks])

    compiled = torch.compile(layer, backend="aot_eager", fullgraph=True, dynamic=True)
    for sizes in ([9, 4], [5, 7, 6]):
        inputs = packed(sizes, device)
        assert_close(compiled(*inputs), layer(*inputs))


def test_a_negative_radius_is_refused_as_a_tensor_too():
    points = torch.rand(5, 3)
    with pytest.raises(ValueError, match=r"radius: r must be 0 or more, not -0\.5"):
        torch_cluster.radius(points, points, torch.tensor(-0.5))
