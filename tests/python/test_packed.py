import math
import re

import kernelscope
import pytest
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.testing import assert_close

SIZES, QUERY_SIZES = [9, 0, 1, 2600, 30, 0], [4, 2, 3, 50, 0, 0]
FORMS = pytest.mark.parametrize("form", ["offsets", "batch", "batch_size"])


class Batch:
    def __init__(self, sizes, device):
        self.lengths = torch.tensor(sizes, device=device)
        self.offsets = torch.cat([self.lengths[:1] * 0, self.lengths.cumsum(0)])
        self.batch = torch.repeat_interleave(self.lengths)
        self.points = torch.rand(len(self.batch), 3, device=device, requires_grad=True)
        self.padded = pad_sequence(self.points.split(sizes), batch_first=True)

    def given(self, form, prefix=""):
        if form == "offsets":
            return {f"{prefix}offsets": self.offsets}
        return {f"{prefix}batch": self.batch} | (
            {"batch_size": len(self.lengths)} if form == "batch_size" else {}
        )

    def rows(self, indices):
        return torch.where(indices < 0, -1, indices + self.offsets[:-1].view(-1, *[1] * (indices.dim() - 1)))

    def pack(self, padded):
        return torch.cat([rows[:length] for rows, length in zip(padded, self.lengths, strict=True)])


@FORMS
def test_fps_by_count_and_by_ratio_equals_the_padded_op(form, device):
    clouds = Batch(SIZES, device)
    wanted = clouds.rows(kernelscope.fps(clouds.padded, 650, clouds.lengths, start=2))
    for max_length in (None, 2600):
        got = kernelscope.fps(clouds.points, 12, start=2, max_length=max_length, **clouds.given(form))
        assert_close(got, wanted[: 5 if form == "batch" else 6, :12])
    got = kernelscope.fps(clouds.points, start=2, index_type="int32", ratio=0.25, **clouds.given(form))
    assert_close(
        got, torch.cat([row[: math.ceil(n / 4)] for row, n in zip(wanted, SIZES, strict=True)]).int()
    )


def test_a_ratio_alone_samples_one_cloud(device):
    points = torch.rand(10, 3, device=device)
    assert_close(kernelscope.fps(points, ratio=0.25), kernelscope.fps(points[None], 3)[0])


@FORMS
@pytest.mark.parametrize("padding", ["first", "minus_one"])
def test_ball_query_equals_the_padded_op(form, padding, device):
    clouds, queries = Batch(SIZES, device), Batch(QUERY_SIZES, device)
    given = clouds.given(form) | queries.given(form, "query_")
    got = kernelscope.ball_query(clouds.points, queries.points, 0.3, 5, padding=padding, **given)
    indices, counts = kernelscope.ball_query(
        clouds.padded, queries.padded, 0.3, 5, clouds.lengths, padding=padding
    )
    assert_close(got, (queries.pack(clouds.rows(indices)), queries.pack(counts)))


@FORMS
def test_knn_and_its_gradients_equal_the_padded_ops(form, device):
    clouds, queries = Batch(SIZES, device), Batch(QUERY_SIZES, device)
    got = kernelscope.knn(
        clouds.points, queries.points, 5, **clouds.given("offsets"), **queries.given(form, "query_")
    )
    distances, indices = kernelscope.knn(clouds.padded, queries.padded, 5, clouds.lengths)
    wanted = queries.pack(distances), queries.pack(clouds.rows(indices))
    assert_close(got, wanted)
    inputs = clouds.points, queries.points
    assert_close(*(torch.autograd.grad(each[0][each[1] >= 0].sum(), inputs) for each in (got, wanted)))


@pytest.mark.parametrize(
    "backend, form", [("aot_eager", "batch"), ("aot_eager", "batch_size"), ("inductor", "offsets")]
)
def test_it_compiles_to_one_graph(backend, form, device):
    def layer(points, given, query_given):
        picks = kernelscope.fps(points, 3, **given), kernelscope.fps(points, ratio=0.5, **given)
        both = given | query_given
        return (
            *picks,
            *kernelscope.ball_query(points, points, 0.4, 4, **both),
            *kernelscope.knn(points, points, 2, **both),
        )

    compiled = torch.compile(layer, backend=backend, fullgraph=True, dynamic=True)
    for sizes, stance in (([9, 4, 5, 11], "default"), ([5, 0, 7, 6, 1, 20], "fail_on_recompile")):
        clouds = Batch(sizes, device)
        inputs = clouds.points.detach(), clouds.given(form), clouds.given(form, "query_")
        with torch.compiler.set_stance(stance):
            assert_close(compiled(*inputs), layer(*inputs))


def test_known_sizes_need_no_synchronisation(gpu):
    clouds = Batch(SIZES, gpu)
    torch.cuda.set_sync_debug_mode("error")
    try:
        for form in ("offsets", "batch_size"):
            both = clouds.given(form) | clouds.given(form, "query_")
            picks = kernelscope.fps(clouds.points, 1, **clouds.given(form))
            kernelscope.ball_query(clouds.points, clouds.points, 0.1, 4, **both)
            nearest = kernelscope.knn(clouds.points, clouds.points, 1, **both)[1]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert picks[:, 0].tolist() == [0, -1, 9, 10, 2610, -1]
    assert nearest[:, 0].tolist() == list(range(sum(SIZES)))


POINTS, OFFSETS, BATCH = torch.rand(5, 3), torch.tensor([0, 2, 5]), torch.tensor([0, 0, 1, 1, 1])


@pytest.mark.parametrize(
    "arguments, message",
    [
        (dict(offsets=OFFSETS), "give either samples or ratio"),
        (dict(samples=0, offsets=OFFSETS), "samples must be 1 or more, not 0"),
        (dict(ratio=1.5, offsets=OFFSETS), "ratio must be above 0 and at most 1, not 1.5"),
        (dict(samples=1, offsets=OFFSETS, batch=BATCH), "give offsets or batch, not both"),
        (dict(samples=1, offsets=OFFSETS, lengths=OFFSETS), "lengths are for padded batches"),
        (dict(samples=1, offsets=OFFSETS[1:]), "offsets must be sorted offsets from 0 to 5"),
        (dict(ratio=0.5, offsets=OFFSETS * 9), "offsets must be sorted offsets from 0 to 5"),
        (dict(samples=1, offsets=OFFSETS, batch_size=3), "batch_size gives 3 clouds, but offsets gives 2"),
        (
            dict(samples=1, offsets=OFFSETS, max_length=2),
            "max_length must be at least the length of the longest",
        ),
        (dict(samples=1, batch=BATCH[1:]), "batch must have one entry for each of the 5 points, not 4"),
        (dict(samples=1, batch=BATCH.flip(0)), "batch must be sorted"),
        (dict(ratio=0.5, batch=BATCH, batch_size=1), "batch must hold values from 0 to 0"),
        (dict(points=POINTS[None], ratio=0.5), "points must be [N,3] in a packed batch, not [1, 5, 3]"),
    ],
)
def test_a_bad_argument_of_fps_is_named(arguments, message):
    with pytest.raises(ValueError, match=re.escape(f"fps: {message}")):
        kernelscope.fps(**{"points": POINTS} | arguments)


@pytest.mark.parametrize(
    "arguments, message",
    [
        (dict(offsets=OFFSETS), "a packed batch needs offsets or batch, and query_offsets or query_batch"),
        (dict(offsets=OFFSETS, query_batch=BATCH + 1), "query_batch must hold values from 0 to 1"),
        (
            dict(batch=BATCH, query_offsets=OFFSETS.flip(0)),
            "query_offsets must be sorted offsets from 0 to 5",
        ),
        (dict(offsets=OFFSETS, query_offsets=OFFSETS[::2]), "query_offsets must be [B+1], not [2]"),
    ],
)
def test_a_bad_argument_of_a_search_is_named(arguments, message):
    with pytest.raises(ValueError, match=re.escape(f"knn: {message}")):
        kernelscope.knn(POINTS, POINTS, 2, **arguments)


@pytest.mark.parametrize(("points", "queries"), [(3, 0), (0, 3)])
def test_the_gradient_is_zero_where_one_side_has_no_rows(device, points, queries):
    sides = [torch.rand(rows, 3, device=device, requires_grad=True) for rows in (points, queries)]
    offsets = {"offsets": torch.tensor([0, points]), "query_offsets": torch.tensor([0, queries])}
    distances, rows = kernelscope.knn(*sides, 2, **offsets)
    distances[rows >= 0].sum().backward()
    assert all(torch.equal(side.grad, torch.zeros_like(side)) for side in sides)
