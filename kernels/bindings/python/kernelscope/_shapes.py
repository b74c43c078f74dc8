"""Each op's outputs with no data, for `torch.compile`, `torch.export` and the meta device."""

import re
from typing import Any

import torch
from torch import Tensor

from ._library import library, named_arguments, ops
from ._specs import GRADIENT, SPECS, Port, Spec


def _axis_lengths(spec: Spec, arguments: dict[str, Any]) -> dict[str, Any]:
    """The length of each named axis in a call. It may be symbolic, and is not compared between the inputs."""
    lengths = {axis: arguments[name] for name, axis in spec.size_arguments.items()}
    for port in _given_inputs(spec, arguments):
        shape = arguments[port.name].shape
        if len(shape) != len(port.axes):
            wanted, found = ",".join(port.axes), ",".join(map(str, shape))
            raise ValueError(f"{spec.name}: {port.name} must be [{wanted}], not [{found}]")
        for axis, length in zip(port.axes, shape, strict=True):
            if axis.isidentifier():
                lengths.setdefault(axis, length)
    return lengths


def _given_inputs(spec: Spec, arguments: dict[str, Any]) -> list[Port]:
    # A gradient comes last, since the forward op's inputs decide the outputs' shapes and dtypes.
    given = [port for port in spec.inputs if arguments[port.name] is not None]
    return sorted(given, key=lambda port: port.name == GRADIENT)


def _length(axis: str, lengths: dict[str, Any]) -> Any:
    if "+" in axis:
        return sum(_length(part, lengths) for part in axis.split("+"))
    terms = [int(term) if term.isdigit() else lengths[term] for term in re.split("[*/]", axis)]
    if "*" in axis:
        return terms[0] * terms[1]
    return (terms[0] + terms[1] - 1) // terms[1] if "/" in axis else terms[0]


def empty_outputs(spec: Spec, arguments: dict[str, Any]) -> tuple[Tensor, ...]:
    lengths = _axis_lengths(spec, arguments)
    inputs = _given_inputs(spec, arguments)

    def dtype_of(output: Port) -> Any:
        if output.accepts_half:
            return next(arguments[port.name].dtype for port in inputs if port.accepts_half)
        if output.holds_indices:
            return torch.int32 if arguments["index_type"] == "int32" else torch.int64
        return getattr(torch, output.dtypes[0])

    first = arguments[inputs[0].name]
    return tuple(
        first.new_empty([_length(axis, lengths) for axis in port.axes], dtype=dtype_of(port))
        for port in spec.outputs
    )


def _register(spec: Spec) -> None:
    op = getattr(ops, spec.name).default

    def fake(*args: Any, **kwargs: Any) -> Any:
        outputs = empty_outputs(spec, named_arguments(op, args, kwargs))
        if spec.is_awaited:
            outputs = (*outputs[:-1], outputs[-1].cpu())
        return outputs[0] if len(outputs) == 1 else outputs

    torch.library.register_fake(op, fake, lib=library)


for _spec in SPECS.values():
    _register(_spec)
