"""The ops' specs, which decide shapes, autocast, autograd and ONNX nodes. The build writes specs.json."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

#: The first input of a backward op whose other inputs are those of its forward op.
GRADIENT = "gradient"


@dataclass(frozen=True)
class Port:
    name: str
    #: Such as ("B", "Q", "heads*C").
    axes: tuple[str, ...]
    dtypes: tuple[str, ...]

    @property
    def is_float(self) -> bool:
        return "float32" in self.dtypes

    @property
    def accepts_half(self) -> bool:
        """All such ports of a call have the same dtype, which is float32, float16 or bfloat16."""
        return "float16" in self.dtypes

    @property
    def holds_indices(self) -> bool:
        """As an output, it has the dtype that the argument `index_type` names."""
        return self.dtypes == ("int64", "int32")


@dataclass(frozen=True)
class Spec:
    name: str
    inputs: tuple[Port, ...]
    #: In the order in which the torch op returns them.
    outputs: tuple[Port, ...]
    #: The axis that each size argument sets, by the argument's name.
    size_arguments: dict[str, str]
    backward_of: str | None
    #: The type of its ONNX node.
    node: str | None
    #: Why it is not differentiable.
    no_gradient: str | None
    #: Whether autocast leaves its features in their own dtype.
    keeps_dtype: bool
    #: Whether it waits for the GPU, and returns its last output on the CPU.
    is_awaited: bool

    @property
    def is_packed(self) -> bool:
        """Whether it is the packed form of another op, which neither the workbench nor autocast knows."""
        return self.name.startswith("packed_")


def _port(port: dict[str, Any]) -> Port:
    axes, dtypes = port["shape"].removeprefix("[").split("]")
    return Port(
        port["name"], tuple(axes.replace(" ", "").split(",")), tuple(re.findall(r"\b[a-z]+\d+\b", dtypes))
    )


def _spec(spec: dict[str, Any]) -> Spec:
    bindings = spec["bindings"]
    inputs = [port for port in spec["inputs"] if port["name"] not in bindings.get("omitted_inputs", ())]
    outputs = [_port(port) for port in spec["outputs"]]
    # As in the compiled ops, values come before their indices.
    if outputs[0].holds_indices and outputs[-1].is_float:
        outputs.reverse()
    arguments = [param for param in spec["params"] if param.get("role") != "input"]
    return Spec(
        name=spec["name"],
        inputs=tuple(map(_port, inputs + bindings.get("extra_inputs", []))),
        outputs=tuple(outputs),
        size_arguments={param["name"]: param["axis"] for param in arguments if "axis" in param},
        backward_of=spec.get("backward_of"),
        node=bindings.get("node"),
        no_gradient=bindings.get("no_gradient"),
        keeps_dtype=bindings.get("autocast") == "keep",
        is_awaited=bindings.get("awaited", False),
    )


SPECS: dict[str, Spec] = {
    spec["name"]: _spec(spec) for spec in json.loads(Path(__file__).with_name("specs.json").read_bytes())
}
