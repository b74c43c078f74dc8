"""The variants torch.eager and torch.compile of the built-in ops, and the kernel files for the drop-ins."""

import json

import pytest
from workbench import ROOT

SMALL = {"shrink": 16, "points": 300, "samples": 50, "batch": 2, "superpixel_size": 5}
RIGHT = ("identical", "equivalent")


def small_run(bench, ops, *words, **variables):
    specs = json.loads(bench.command("list", "--json").out)["ops"]
    specs = [spec for spec in specs if not ops or spec["name"] in ops]
    params = {param["name"] for spec in specs for param in spec["params"]}
    sizes = [f"--set={name}={value}" for name, value in SMALL.items() if name in params]
    names = [spec["name"] for spec in specs]
    done = bench.run(*names, *sizes, "--variant=reference", *words, **variables)
    assert done.code == 0, done.err + done.out
    return names, done


def ops_right_in(done, variant):
    rows = [case for case in done.cases if case["variant"] == variant]
    assert [(case["op"], case["reason"]) for case in rows if case["verdict"] not in RIGHT] == []
    return {case["op"] for case in rows}


def test_every_op_is_right_in_eager_mode(bench, bench_device):
    words = "--variant=torch.eager", "--sweep=precision=float32,bfloat16", f"--device={bench_device}"
    ops, done = small_run(bench, [], *words)
    assert ops_right_in(done, "torch.eager") == set(ops)


def test_every_op_is_traced_as_whole_graphs(bench, bench_device):
    # Inductor would take ten seconds for each op, so the worker imports a file that leaves it out.
    tracing = bench.write(
        "tracing.py",
        """
        import functools
        import torch

        torch.compile = functools.partial(torch.compile, backend="eager")

        def group_points(features, indices, centres):
            return torch.ops.kernelscope.group_points(features, indices, centres)
        """,
    )
    words = "--variant=torch.compile", f"--kernel={tracing}", "--no-stress", f"--device={bench_device}"
    ops, done = small_run(bench, [], *words)
    assert ops_right_in(done, "torch.compile") == set(ops)


def test_bench_sets_each_kernel_against_the_fastest_row_in_pytorch(bench):
    slow = bench.write(
        "slow.py",
        """
        import time
        import kernelscope

        SECONDS = 0.0

        def knn(points, queries, neighbours):
            time.sleep(SECONDS)
            return kernelscope.knn(points, queries, neighbours)[1]
        """,
    )
    words = "--workload=knn/points_256", "--variant=reference", "--variant=torch.eager", "--device=cpu"
    done = bench.command(
        "bench", *words, f"--kernel={slow}", "--set=SECONDS=0.05", "--no-stress", "--quick", "--json"
    )
    assert done.code == 0, done.err + done.out
    (behind,) = json.loads(done.out)["slower_than_pytorch"]
    assert (behind["workload"], behind["variant"]) == ("knn/points_256", "slow[SECONDS=0.05]")
    assert behind["against"] in ("reference", "torch.eager")
    assert behind["ratio"] > 1


def test_an_input_that_pytorch_does_not_fit_skips_its_row_and_fails_nothing(bench):
    bench.script(
        """
        import numpy
        features = numpy.ones((1, 40, 2), "float32")
        numpy.savez("padded.npz", features=features, indices=numpy.array([[[39, -1]]]))
        # A dropped point reads the first cell's gradient, and multiplies it by zero.
        gradient = numpy.array([numpy.inf, 1], "float32").reshape(1, 1, 2, 1)
        ones, cells = numpy.ones((1, 1, 2, 1, 1), "float32"), numpy.array([1, -1], "int32")
        ports = {"depth": ones, "features": ones[:, :, :1], "cells": cells.reshape(ones.shape)}
        numpy.savez("infinite.npz", gradient=gradient, **ports)
        row = numpy.ones((1, 1, 1, 40_000), "float32")
        numpy.savez("wide.npz", left=row, right=row)
        """
    )
    for op, file, why in (
        ("group_points", "padded.npz", "negative indices"),
        ("correlation", "wide.npz", "over 4 GB"),
        ("bev_pool_backward", "infinite.npz", "does not match the reference on this input"),
    ):
        done = bench.run(op, "--input", file, "--variant=torch.eager", "--device=cpu")
        assert done.code == 0, done.err + done.out
        assert done["torch.eager"]["verdict"] == "skipped"
        assert why in done["torch.eager"]["reason"]


def test_a_kernel_of_that_name_is_still_judged(bench):
    wrong = bench.write("torch.eager.py", "def bias_act(x, bias):\n    return x\n")
    done = bench.run("bias_act", "--set=shrink=16", f"--kernel={wrong}", "--variant=reference")
    assert (done.code, done["torch.eager.py"]["verdict"]) == (1, "wrong")


def with_backward(*ops):
    return [name for op in ops for name in (op, f"{op}_backward")]


DROP_INS = {
    "pointnet2": ["fps", "ball_query", *with_backward("group_channels_first", "interpolate_channels_first")],
    "pytorch3d": ["fps", "ball_query", "knn", *with_backward("group_points", "chamfer")],
    "torch_cluster": ["fps", "ball_query", "knn"],
    "deformable": with_backward("ms_deform_attn"),
    "raft_stereo": with_backward("corr_lookup"),
    "bevfusion": with_backward("bev_pool"),
}


@pytest.mark.parametrize("name", DROP_INS)
def test_each_drop_in_is_right_as_a_kernel(bench, bench_device, name):
    words = [f"--kernel={ROOT}/examples/drop_ins/{name}.py", "--no-stress", f"--device={bench_device}"]
    ops, done = small_run(bench, DROP_INS[name], *words, *["--set=centre=no"] * (name == "pytorch3d"))
    assert ops_right_in(done, name) == set(DROP_INS[name]) == set(ops)
