"""Export to ONNX, for ONNX Runtime and TensorRT. It needs the packages onnx and onnxscript."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.utils import _pytree

from ._formulas import DECOMPOSITIONS
from ._library import ROOT, named_arguments, ops
from ._shapes import empty_outputs
from ._specs import SPECS

DOMAIN = "kernelscope"
NODES = {name: spec.node for name, spec in SPECS.items() if spec.node is not None}


def _as_node(name: str) -> Callable[..., Any]:
    op = getattr(ops, name).default

    def node(*args: Any, **kwargs: Any) -> Any:
        arguments = named_arguments(op, args, kwargs)
        inputs = [value for value in arguments.values() if value is None or isinstance(value, Tensor)]
        attributes = {
            key: value
            for key, value in arguments.items()
            if value is not None and not isinstance(value, Tensor)
        }
        for key, value in attributes.items():
            if isinstance(value, torch.SymInt):
                raise ValueError(
                    f"{name}: {key} follows a dynamic size, but must be a constant in an ONNX node"
                )
        while inputs[-1] is None:
            inputs.pop()
        # TensorRT counts a plugin's inputs, and cannot be given a gap. Only `lengths` can be one.
        for place, value in enumerate(inputs):
            if value is None:
                first = arguments[SPECS[name].inputs[0].name]
                inputs[place] = first.new_full(
                    first.shape[:1], torch.iinfo(torch.int32).max, dtype=torch.int64
                )
        outputs = empty_outputs(SPECS[name], arguments)
        made = torch.onnx.ops.symbolic_multi_out(
            f"{DOMAIN}::{NODES[name]}",
            inputs,
            {**attributes, "plugin_version": "1", "plugin_namespace": DOMAIN},
            dtypes=[output.dtype for output in outputs],
            shapes=[output.shape for output in outputs],
            version=1,
        )
        return made[0] if len(made) == 1 else tuple(made)

    return node


def decompositions() -> dict[Any, Callable[..., Any]]:
    """For `ExportedProgram.run_decompositions`: turns each op into its node, or into standard operators."""
    table = {name: _as_node(name) for name in NODES} | DECOMPOSITIONS
    return {getattr(ops, name).default: function for name, function in table.items()}


def export(
    model: torch.nn.Module,
    args: tuple[Any, ...],
    path: str | os.PathLike[str] | None = None,
    *,
    dynamic_shapes: Any = "batch",
    **options: Any,
) -> Any:
    """As `torch.onnx.export`, whose `options` it takes, for a model that calls these ops.

    By default the first input's first axis is a dynamic batch, and so is that of each input that has the same
    size there. The example's batch must then be 2 or more, as for any export.
    """
    if isinstance(dynamic_shapes, str):
        dynamic_shapes = _batched(args, dynamic_shapes)
    program = torch.export.export(model, args, dynamic_shapes=dynamic_shapes, strict=False)
    table = torch.export.default_decompositions()
    table.update(decompositions())
    program = program.run_decompositions(table)
    for node in program.graph.nodes:
        if getattr(node.target, "namespace", None) == "kernelscope":
            raise NotImplementedError(f"{node.target.overloadpacket.__name__} cannot be exported to ONNX")
    return torch.onnx.export(program, args, path, dynamic_shapes=dynamic_shapes, dynamo=True, **options)


def _batched(args: tuple[Any, ...], name: str) -> Any:
    batch = next(leaf for leaf in _pytree.tree_leaves(args) if isinstance(leaf, Tensor)).shape[0]
    if batch < 2:
        raise ValueError(
            "a dynamic batch needs an example of 2 or more; for a fixed one, give dynamic_shapes=None"
        )
    axis = {0: torch.export.Dim(name)}
    return _pytree.tree_map(
        lambda leaf: axis if isinstance(leaf, Tensor) and leaf.shape[:1] == (batch,) else None, args
    )


def _built(name: str, headers: str) -> str:
    path: Path = ROOT / "lib" / name
    if not path.exists():
        raise FileNotFoundError(
            f"{name} was not built: {headers} were not found. Install again with them in CMAKE_PREFIX_PATH"
        )
    return str(path)


def runtime_library() -> str:
    """For `onnxruntime.SessionOptions.register_custom_ops_library`."""
    return _built("libkernelscope_onnxruntime.so", "ONNX Runtime's headers")


def tensorrt_library() -> str:
    """For `trtexec --dynamicPlugins`, or the plugin registry's `load_library`."""
    return _built("libkernelscope_tensorrt.so", "nvcc or TensorRT's headers")
