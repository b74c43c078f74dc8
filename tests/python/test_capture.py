import json
import os
import shlex
import subprocess

import kernelscope
import numpy as np
import pytest
import torch
from cases import DIFFERENTIABLE, FORWARD, arguments, as_tuple, with_floats
from torch.testing import assert_close


def replay(captured, out):
    program = os.environ.get("KERNELSCOPE_TEST_PROGRAM") or pytest.skip("needs KERNELSCOPE_TEST_PROGRAM")
    words = [
        program,
        *shlex.split(captured.command)[1:],
        "--device",
        "cpu",
        "--quick",
        "--keep=full",
        "--json",
        "--out",
        out,
    ]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return next(case for case in json.loads(done.stdout)["cases"] if case["variant"] == "cpu")


@pytest.mark.parametrize("op", [op for op in FORWARD if op != "set_abstraction"])
def test_the_workbench_gives_the_models_answer_and_runs_its_backward_pass(op, tmp_path):
    args = with_floats(arguments(op), lambda t: t.requires_grad_(op in DIFFERENTIABLE))
    with kernelscope.capture(tmp_path / "it's here", calls=1) as captured:
        outputs = as_tuple(getattr(torch.ops.kernelscope, op)(**args))
        if outputs[0].requires_grad:
            outputs[0].sum().backward()
    case = replay(captured.files[0], tmp_path / "run")
    port = dict(
        ball_query="indices", knn="distances", three_interpolate="interpolated", voxelize="voxels"
    ).get(op)
    saved = np.load(tmp_path / "run" / (case["outputs"].get(port) or next(iter(case["outputs"].values()))))
    assert_close(torch.from_numpy(saved).flatten(), outputs[0].detach().flatten())
    if outputs[0].requires_grad and op != "knn":
        backward = next(file for file in captured.files if file.op == f"{op}_backward")
        assert replay(backward, tmp_path / "back")["verdict"] in ("identical", "equivalent")


def test_packed_calls_are_saved_as_the_ops_that_they_are_forms_of(tmp_path):
    points, batch = torch.rand(30, 3), torch.tensor([0] * 21 + [2] * 9)
    with kernelscope.capture(tmp_path) as captured:
        picks = kernelscope.torch_cluster.fps(points, batch, 0.25, random_start=False)
        kernelscope.torch_cluster.radius(points, points[picks], 0.5, batch, batch[picks], 4)
        edges = kernelscope.torch_cluster.knn(points, points[picks], 2, batch, batch[picks])
    assert [file.op for file in captured.files] == ["fps", "ball_query", "knn"]
    saved = {}
    for file in captured.files:
        saved[file.op] = np.load(tmp_path / file.op / replay(file, tmp_path / file.op)["outputs"]["indices"])
    assert saved["fps"][0].tolist() == picks[:6].tolist()
    assert saved["ball_query"].shape == (2, 6, 4)
    assert (saved["knn"][1, :3].flatten() + 21).tolist() == edges[1, 12:].tolist()


def test_a_call_that_is_repeated_for_its_many_clouds_is_saved_once(tmp_path):
    points, batch = torch.rand(300, 3), torch.arange(300)
    with kernelscope.capture(tmp_path) as captured:
        edges = kernelscope.torch_cluster.knn(points, points[:299], 1, batch, batch[:299])
    assert edges.tolist() == [list(range(299))] * 2
    assert [file.op for file in captured.files] == ["knn"]


def test_a_lookups_coordinates_are_not_read_as_a_cloud(tmp_path):
    with kernelscope.capture(tmp_path) as captured:
        kernelscope.corr_lookup(torch.rand(2, 10, 18, 16), torch.full((2, 10, 18), torch.nan))
    assert replay(captured.files[0], tmp_path / "run")["verdict"] in ("identical", "equivalent")


def test_it_keeps_the_precision(tmp_path):
    with kernelscope.capture(tmp_path) as captured, torch.autocast("cpu", torch.bfloat16):
        kernelscope.bias_act(**arguments("bias_act"))
    assert replay(captured.files[0], tmp_path / "run")["params"] == {
        "activation": "silu",
        "precision": "bfloat16",
    }


def test_it_saves_only_what_is_asked_for_and_overwrites_nothing(tmp_path):
    (tmp_path / "fps-0.safetensors").write_text("mine")
    with kernelscope.capture(tmp_path, "fps", calls=2):
        for op in ("fps", "knn") * 3:
            getattr(kernelscope, op)(**arguments(op))
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["fps-0", "fps-1", "fps-2"]
    assert (tmp_path / "fps-0.safetensors").read_text() == "mine"
    with pytest.raises(ValueError, match="no op 'fsp'"):
        kernelscope.capture(tmp_path, ["fsp"])
