import importlib.util
import os
import subprocess
from pathlib import Path

import kernelscope
import kernelscope.onnx
import numpy as np
import pytest
import torch
from cases import FORWARD, arguments, as_tuple
from torch.testing import assert_close

onnx = pytest.importorskip("onnx")
ort = pytest.importorskip("onnxruntime")
pytest.importorskip("onnxscript")


class Calling(torch.nn.Module):
    def __init__(self, op, args):
        super().__init__()
        self.op = op
        self.names = [name for name, value in args.items() if torch.is_tensor(value)]
        self.attributes = {name: value for name, value in args.items() if name not in self.names}

    def tensors(self, args):
        return ([args[name] for name in self.names],)

    def forward(self, tensors):
        return getattr(torch.ops.kernelscope, self.op)(
            **dict(zip(self.names, tensors, strict=True)), **self.attributes
        )


def run(path, tensors):
    options = ort.SessionOptions()
    try:
        options.register_custom_ops_library(kernelscope.onnx.runtime_library())
    except FileNotFoundError as missing:
        pytest.skip(str(missing))
    session = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
    feed = {port.name: tensor.numpy() for port, tensor in zip(session.get_inputs(), tensors, strict=True)}
    return tuple(torch.from_numpy(output) for output in session.run(None, feed))


def custom_nodes(path):
    return [node for node in onnx.load(path).graph.node if node.domain == "kernelscope"]


def exported(op, tmp_path, args):
    model = Calling(op, args).eval()
    kernelscope.onnx.export(model, model.tensors(args), tmp_path / "model.onnx")
    return model, tmp_path / "model.onnx"


def test_a_pointnet_layer_has_one_node_for_each_op_and_runs_on_any_batch(tmp_path):
    spec = importlib.util.spec_from_file_location(
        "train", Path(__file__).parents[2] / "examples/pointnet2/train.py"
    )
    example = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(example)
    layer = example.Abstraction(kernelscope, 32, 0.3, 4, 16).eval()
    path = tmp_path / "layer.onnx"
    kernelscope.onnx.export(layer, (torch.rand(2, 500, 3), torch.rand(2, 500, 4)), path)
    onnx.checker.check_model(path, full_check=True)
    assert [node.op_type for node in custom_nodes(path)] == ["Fps", "BallQuery"]
    for node in custom_nodes(path):
        attributes = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        assert (attributes["plugin_version"], attributes["plugin_namespace"]) == (b"1", b"kernelscope")
    assert onnx.load(path).graph.input[0].type.tensor_type.shape.dim[0].dim_param == "batch"
    for batch in (1, 5):
        inputs = torch.rand(batch, 500, 3), torch.rand(batch, 500, 4)
        assert_close(run(path, inputs), layer(*inputs))


@pytest.mark.parametrize("op", [op for op in FORWARD if op not in ("downsample", "voxelize")])
def test_each_op_runs_as_in_pytorch(op, tmp_path):
    model, path = exported(op, tmp_path, arguments(op, batch=3))
    if op != "set_abstraction":
        assert len(custom_nodes(path)) == (op in ("fps", "ball_query", "bev_pool") or "deform_attn" in op)
    (tensors,) = model.tensors(arguments(op, batch=4))
    assert_close(run(path, tensors), as_tuple(model(tensors)), atol=1e-4, rtol=1e-5)


@pytest.mark.parametrize(
    ("op", "more"),
    [
        ("fps", dict(lengths=torch.tensor([70, 3, 0]), index_type="int32")),
        ("ball_query", dict(query_lengths=torch.tensor([9, 3, 0]), padding="minus_one", index_type="int32")),
        ("knn", dict(lengths=torch.tensor([70, 3, 0]), query_lengths=torch.tensor([2, 9, 9]))),
        ("chamfer", dict(lengths=torch.tensor([70, 3, 0]), target_lengths=torch.tensor([2, 19, 19]))),
        ("three_interpolate", dict(lengths=torch.tensor([12, 2, 0]))),
        ("ms_deform_attn", dict(value=torch.rand(3, 38, 2, 8).half())),
    ],
)
def test_lengths_and_other_types(op, more, tmp_path):
    args = arguments(op, batch=3) | more
    model, path = exported(op, tmp_path, args)
    assert all(all(node.input) for node in custom_nodes(path))
    assert_close(run(path, *model.tensors(args)), as_tuple(model(*model.tensors(args))))


ON_ANOTHER_RUNTIME = """
import sys, numpy, onnxruntime
options = onnxruntime.SessionOptions()
options.register_custom_ops_library(sys.argv[1])
session = onnxruntime.InferenceSession("model.onnx", options, ["CPUExecutionProvider"])
feed = {port.name: array for port, array in zip(session.get_inputs(), numpy.load("in.npz").values())}
numpy.savez("out.npz", *session.run(None, feed))
"""


@pytest.mark.parametrize(
    ("op", "more"),
    [
        *((op, {}) for op in kernelscope.onnx.NODES),
        ("ball_query", dict(query_lengths=torch.tensor([9, 3]), padding="minus_one", index_type="int32")),
        ("ms_deform_attn", dict(value=torch.rand(2, 50, 2, 8).half(), starts=torch.tensor([12, 2]))),
    ],
)
def test_each_node_runs_on_an_old_runtime(op: str, more: dict[str, object], tmp_path: Path) -> None:
    name = "KERNELSCOPE_TEST_OLD_RUNTIME"
    python = os.environ.get(name) or pytest.skip(f"{name} names no Python with an old ONNX Runtime")
    args = arguments(op) | more
    model, path = exported(op, tmp_path, args)
    graph = onnx.load(path)
    graph.ir_version = 9  # the last that 1.17 reads
    onnx.save(graph, path)
    (tensors,) = model.tensors(args)
    wanted = run(path, tensors)
    assert_close(wanted, as_tuple(model(tensors)))
    np.savez(tmp_path / "in.npz", *(tensor.numpy() for tensor in tensors))
    words = [python, "-c", ON_ANOTHER_RUNTIME, kernelscope.onnx.runtime_library()]
    # OpenMP's threads are then still spinning when the runtime unloads the library.
    subprocess.run(words, cwd=tmp_path, check=True, env=os.environ | {"OMP_WAIT_POLICY": "active"})
    assert_close(tuple(map(torch.from_numpy, np.load(tmp_path / "out.npz").values())), wanted)


def test_the_runtime_names_a_bad_attribute(tmp_path):
    args = arguments("fps")
    _, path = exported("fps", tmp_path, args)
    graph = onnx.load(path)
    next(each for each in graph.graph.node[0].attribute if each.name == "samples").name = "npoint"
    onnx.save(graph, path)
    with pytest.raises(Exception, match="fps: samples is not given"):
        run(path, [args["points"]])


def test_what_cannot_be_exported_is_named(tmp_path):
    with pytest.raises(NotImplementedError, match="downsample cannot be exported"):
        exported("downsample", tmp_path, arguments("downsample"))
    with pytest.raises(ValueError, match="an example of 2 or more"):
        exported("fps", tmp_path, arguments("fps", batch=1))
