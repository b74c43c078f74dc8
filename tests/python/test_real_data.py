"""Own ops on a cloud or a pair, with outputs whose size depends on the data or whose order is free."""

import json
import os
import shlex
from pathlib import Path

import numpy as np
import pytest
from workbench import ROOT

VOXEL_MEANS = ROOT / "examples/voxel_means"
# Each kernel is the reference, followed by one change.
VOXELS = """
    import torch

    def exact(xyz, voxel_size):
        cells = torch.floor(xyz * (1 / voxel_size)).long()
        _, inverse, counts = torch.unique(cells, dim=0, return_inverse=True, return_counts=True)
        sums = xyz.new_zeros(len(counts), 3).index_add_(0, inverse.flip(0), xyz.flip(0))
        return sums / counts[:, None], counts.int(), inverse

    def shuffled(xyz, voxel_size):
        means, counts, inverse = exact(xyz, voxel_size)
        order = torch.randperm(len(counts), device=xyz.device)
        return means[order], counts[order], order.argsort()[inverse]

    def drops_one(xyz, voxel_size):
        means, counts, inverse = shuffled(xyz, voxel_size)
        return means[1:], counts[1:], inverse

    def repeats_one(xyz, voxel_size):
        means, counts, inverse = exact(xyz, voxel_size)
        means[-1], counts[-1] = means[0], counts[0]
        return means, counts, inverse

    def moves_one(xyz, voxel_size):
        means, counts, inverse = exact(xyz, voxel_size)
        means[5, 2] += 0.01
        return means.flip(0), counts.flip(0), len(counts) - 1 - inverse

    def mixes_outputs(xyz, voxel_size):
        means, counts, inverse = exact(xyz, voxel_size)
        return means.flip(0), counts, len(counts) - 1 - inverse

    def keeps_old_indices(xyz, voxel_size):
        means, counts, inverse = exact(xyz, voxel_size)
        return means.flip(0), counts.flip(0), inverse

    def has_two_lengths(xyz, voxel_size):
        means, counts, inverse = exact(xyz, voxel_size)
        return means, counts[1:], inverse
"""


def cloud(count=600, columns=3):
    return np.random.default_rng(0).uniform(0, 2, (count, columns)).astype(np.float32)


def write_op(bench, inputs, outputs, reference, **keys):
    def ports(given):
        return [{"name": name, "shape": shape, **more} for name, shape, more in given]

    bench.write(
        "op/spec.json", json.dumps({"name": "op", "inputs": ports(inputs), "outputs": ports(outputs), **keys})
    )
    bench.write("op/reference.py", reference)
    return "op"


def stored(bench, case, kind, name):
    (run,) = (bench.folder / "runs").iterdir()
    return np.load(run / case[kind][name])


def write_pair(bench, disparity):
    texture = np.random.default_rng(0).integers(0, 256, (20, 48 + disparity, 3), dtype=np.uint8)
    views = {"left.ppm": texture[:, :48], "right.ppm": texture[:, disparity:]}
    for name, pixels in views.items():
        (bench.folder / name).write_bytes(b"P6 48 20 255\n" + pixels.tobytes())
    return views["left.ppm"], ["--input", "left.ppm"]


def test_any_order_passes_and_every_other_difference_fails(bench, bench_device):
    points = cloud()
    np.save(bench.folder / "cloud.npy", points)
    op = write_op(
        bench,
        [("xyz", "[N,3] float32", {"from": "points"})],
        [
            ("means", "[V,3] float32", {}),
            ("counts", "[V] int32", {}),
            ("voxel", "[N] int64", {"indexes": "V"}),
        ],
        VOXELS + "    reference = exact\n",
        params=[{"name": "voxel_size", "default": 0.5}],
        data_dependent={"V": "N"},
        any_order=["V"],
    )
    bench.write("kernels.py", VOXELS)
    wrong = {
        "drops_one": "V is 63, not 64; it lacks 1 of the reference's entries, and has 0 that",
        "repeats_one": "[63",
        "moves_one": "means[5, 2]",
        "mixes_outputs": "counts[",
        "keeps_old_indices": "voxel[",
        "has_two_lengths": "'counts' with the shape [63], not [64]",
    }
    kernels = [f"--kernel=kernels.py:{name}" for name in ["shuffled", *wrong]]
    done = bench.run(op, "--input", "cloud.npy", "--device", bench_device, *kernels)
    cases = {case["variant"]: case for case in done.cases}
    assert cases["shuffled"]["verdict"] in ("identical", "equivalent"), cases["shuffled"]["reason"]
    assert cases["shuffled"]["stress"]["passed"] >= 8
    for name, reason in wrong.items():
        assert (name, cases[name]["verdict"]) == (name, "wrong")
        assert reason in cases[name]["reason"]

    means = stored(bench, cases["reference"], "outputs", "means")
    assert means.shape == (64, 3)
    assert stored(bench, cases["reference"], "outputs", "counts").sum() == len(points)
    assert np.array_equal(stored(bench, cases["moves_one"], "view", "cloud"), points)
    assert np.allclose(stored(bench, cases["moves_one"], "view", "drawn_0_missing"), means[5:6])
    assert np.allclose(stored(bench, cases["moves_one"], "view", "drawn_0_wrong"), means[5:6] + [0, 0, 0.01])
    assert stored(bench, cases["drops_one"], "view", "drawn_0_missing").shape == (1, 3)
    assert "drawn_0_wrong" not in cases["drops_one"]["view"]


def test_the_order_is_free_within_each_row_and_across_the_columns_of_an_edge_list(bench):
    np.save(bench.folder / "cloud.npy", cloud(90))
    code = """
        import torch

        def reference(xyz, K, radius):
            distances = (xyz[:, None] - xyz).square().sum(-1)
            nearest = distances.argsort(1)[:, torch.arange(K) % len(xyz)]
            return nearest, (distances < radius**2).nonzero().T

        def reversed_order(xyz, K, radius):
            return [each.flip(1) for each in reference(xyz, K, radius)]

        def swaps_rows(xyz, K, radius):
            nearest, edges = reference(xyz, K, radius)
            return nearest.flip(0), edges

        def splits_edges(xyz, K, radius):
            nearest, edges = reference(xyz, K, radius)
            return nearest, torch.stack([edges[0], edges[1].flip(0)])
    """
    op = write_op(
        bench,
        [("xyz", "[N,3] float32", {"from": "points"})],
        [("nearest", "[N,K] int64", {"indexes": "N"}), ("edges", "[2,E] int64", {"draw": "indices"})],
        code,
        params=[{"name": "K", "default": 4}, {"name": "radius", "default": 0.5}],
        data_dependent={"E": "N*N"},
        any_order=["K", "E"],
    )
    bench.write("kernels.py", code)
    kernels = [f"--kernel=kernels.py:{name}" for name in ("reversed_order", "swaps_rows", "splits_edges")]
    _, right, rows, edges = bench.run(op, "--input", "cloud.npy", "--device=cpu", *kernels).cases
    assert right["verdict"] == "identical", right["reason"]
    assert rows["verdict"] == edges["verdict"] == "wrong"
    assert "nearest[0, 0] is 89, not 0" in rows["reason"] and "edges[" in edges["reason"]
    assert stored(bench, right, "view", "drawn_0_positions").shape == (90 * 4, 3)


def test_faces_follow_their_vertices_and_a_wrong_length_is_named_beside_a_free_axis(bench):
    code = """
        import torch

        def reference(xyz):
            vertices = xyz[xyz[:, 0] > 1]
            corners = torch.arange(len(vertices))
            return vertices, torch.stack([corners, corners.roll(1), corners.roll(2)], 1), vertices[:, :2]

        def reversed_order(xyz):
            vertices, faces, pairs = reference(xyz)
            return vertices.flip(0), len(vertices) - 1 - faces.roll(3, 0), pairs.flip(1)

        def short(xyz):
            vertices, faces, pairs = reference(xyz)
            return vertices, faces, pairs[:0]
    """
    op = write_op(
        bench,
        [("xyz", "[N,3] float32", {"from": "points"})],
        [
            ("vertices", "[V,3] float32", {}),
            ("faces", "[F,3] int64", {"indexes": "V"}),
            ("pairs", "[P,K] float32", {}),
        ],
        code,
        params=[{"name": "K", "default": 2, "min": 2, "max": 2}],
        data_dependent={"V": "N", "F": "N", "P": "N"},
        any_order=["F", "V", "K"],
    )
    bench.write("kernels.py", code)
    np.save(bench.folder / "cloud.npy", cloud(90))
    kernels = [f"--kernel=kernels.py:{name}" for name in ("reversed_order", "short")]
    _, right, short = bench.run(op, "--input=cloud.npy", "--device=cpu", *kernels).cases
    assert right["verdict"] == "identical", right["reason"]
    assert short["verdict"] == "wrong" and short["reason"].startswith("P is 0, not ")


def test_a_reference_that_rejects_rearranged_inputs_accuses_no_kernel(bench):
    code = "import torch\n\ndef op(x):\n    return torch.linalg.cholesky(x.square() + 1e-3).T"
    op = write_op(bench, [("x", "[3,3] float32", {})], [("y", "[3,3] float32", {})], code)
    bench.write("op/mine.py", code)
    np.savez(bench.folder / "x.npz", x=np.eye(3, dtype=np.float32) * 1.5 + 0.1)
    mine = bench.run(op, "--input=x.npz", "--device=cpu", "--no-stress")["mine"]
    assert mine["verdict"] == "identical", mine["reason"]
    assert "the reference fails on rearranged inputs" in json.dumps(mine["audits"])


def test_a_cloud_and_its_features_come_in_the_layout_of_the_spec(bench):
    points, features = cloud(50), cloud(50, 5) + 7
    np.savez(bench.folder / "cloud.npz", points=points, features=features)
    op = write_op(
        bench,
        [
            ("xyz", "[batch,3,N] float32", {"from": "points"}),
            ("values", "[batch,C,N] float32", {"from": "features"}),
        ],
        [("sum", "[batch,N] float32", {}), ("kept", "[M,3] float32", {})],
        """
        def reference(xyz, values):
            return xyz[:, 2] + values[:, 4 % values.shape[1]], xyz[0].T[xyz[0, 0] > 100]
        """,
        data_dependent={"M": "N"},
    )
    (case,) = bench.run(op, "--input", "cloud.npz", "--set=batch=2", "--device=cpu").cases
    assert case["params"] == {"batch": 2, "N": 50, "C": 5}
    assert np.array_equal(stored(bench, case, "view", "item 1/drawn_0_positions"), points)
    assert np.array_equal(stored(bench, case, "view", "drawn_0_values"), points[:, 2] + features[:, 4])
    assert np.array_equal(stored(bench, case, "view", "drawn_0_positions"), points)
    assert stored(bench, case, "outputs", "kept").shape == (0, 3)


def test_the_voxel_example_passes_and_a_flaw_in_it_is_replayed(bench, bench_device):
    source = "hash_cpu.cpp" if bench_device == "cpu" else "hash_gpu.cu"
    text = (VOXEL_MEANS / source).read_text()
    bench.write("table.h", (VOXEL_MEANS / "table.h").read_text().replace("floorf", "truncf"))
    flawed = bench.write("truncates" + Path(source).suffix, text)
    sweep = Path(os.environ.get("KERNELSCOPE_TEST_DATA", "")) / "clouds/kitti_000001.bin"
    words = ["--input", str(sweep)] if sweep.exists() else []
    done = bench.run(
        str(VOXEL_MEANS), *words, "--set=points=5000", "--device", bench_device, "--kernel", flawed
    )
    assert done[Path(source).stem]["verdict"] == "equivalent", done[Path(source).stem]["reason"]
    assert done["truncates"]["reason"].startswith("voxels is ")

    bench.write("positive.xyz", "\n".join(" ".join(map(str, point)) for point in cloud(40)))
    done = bench.run(str(VOXEL_MEANS), "--input=positive.xyz", "--device", bench_device, "--kernel", flawed)
    assert done["truncates"]["stress"]["failed"]
    again = bench.run(*shlex.split(done["truncates"]["replay"]["command"])[2:], "--no-stress")
    assert again["truncates"]["verdict"] == "wrong" and again["truncates"]["params"]["points"] != 40


def test_the_cost_volume_example_finds_the_disparity(bench, bench_device):
    if not bench.has("triton"):
        pytest.skip("needs Triton")
    left, pair = write_pair(bench, 5)
    words = ["--set=disparities=7", "--set=radius=1", "--device", bench_device]
    on_cpu = {"TRITON_INTERPRET": "1"} if bench_device == "cpu" else {}
    done = bench.run(
        str(ROOT / "examples/cost_volume"), *pair, *words, *["--no-stress"] * len(on_cpu), **on_cpu
    )
    kernel = done["window_sums"]
    assert kernel["verdict"] in ("identical", "equivalent"), kernel["reason"]
    assert kernel["params"] == {"disparities": 7, "radius": 1, "height": 20, "width": 48}
    assert (stored(bench, kernel, "view", "map_0")[0, :, 8:] == 5).all()
    assert np.abs(stored(bench, kernel, "view", "left")[..., 0] - left @ [0.299, 0.587, 0.114]).max() < 1


def test_a_view_of_the_pair_is_cropped_about_its_middle(bench):
    left, pair = write_pair(bench, 2)
    op = write_op(
        bench,
        [("image", "[1,3,H,W] float32", {"from": "left"})],
        [("same", "[H,W,3] float32", {})],
        "def reference(image):\n    return image[0].permute(1, 2, 0)",
    )
    (case,) = bench.run(op, *pair, "--set=H=10", "--device=cpu").cases
    assert np.allclose(stored(bench, case, "outputs", "same"), left[5:15] / 255)
    assert np.allclose(stored(bench, case, "view", "map_0"), left[5:15].transpose(2, 0, 1) / 255)
    assert "the pair is only 48 × 20" in bench.run(op, *pair, "--set=H=21").err


def test_a_reference_beyond_its_upper_bound_says_so(bench):
    op = write_op(
        bench,
        [("xyz", "[N,3] float32", {"from": "points"})],
        [("twice", "[M,3] float32", {})],
        "def reference(xyz):\n    return xyz.repeat(2, 1)",
        data_dependent={"M": "N + 1"},
    )
    (case,) = bench.run(op, "--set=N=10", "--device=cpu").cases
    assert case["verdict"] == "error" and "[20, 3], but the spec's upper bound for M is 11" in case["reason"]


@pytest.mark.parametrize(
    ("port", "output", "keys", "message"),
    [
        ({"from": "cloud"}, {}, {}, "must be points, features, left or right, not 'cloud'"),
        ({"from": "features"}, {}, {}, 'another input must be from "points"'),
        ({"shape": "[N,5] float32"}, {}, {}, "in the shape [N,3] or [3,N]"),
        ({}, {"shape": "[M] float32"}, {}, "nor listed under 'data_dependent'"),
        ({}, {"shape": "[M] float32"}, {"data_dependent": {"M": "N/2"}}, "the upper bound of M must be"),
        ({}, {}, {"data_dependent": {"M": "N"}}, "lists M, which is no axis of an output"),
        ({}, {}, {"any_order": ["M"]}, "lists M, which is no axis of an output"),
        ({}, {"draw": "mesh"}, {}, "must be one of image, points, indices, values"),
        ({}, {"draw": "points"}, {}, "in the shape [M,3] or [3,M]"),
        ({}, {"draw": "indices"}, {}, "it must hold integers"),
        ({}, {"draw": "values", "shape": "[7] float32"}, {}, "must share an axis with the input's points"),
    ],
)
def test_a_mistake_in_the_spec_is_named(bench, port, output, keys, message):
    op = write_op(
        bench,
        [("xyz", "[N,3] float32", {"from": "points"} | port)],
        [("y", "[N] float32", output)],
        "def reference(xyz):\n    return xyz[:, 0]",
        **keys,
    )
    done = bench.run(op)
    assert done.code == 2 and message in done.err
