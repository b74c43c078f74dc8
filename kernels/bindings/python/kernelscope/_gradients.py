"""Registers each op with autograd."""

from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor

from ._formulas import GRADIENTS, Backward, Call, Gradients, summation
from ._library import library, ops
from ._specs import GRADIENT, SPECS, Spec


def _through(backward: Spec, forward: Spec) -> Backward:
    """`backward` takes the gradient and `forward`'s arguments, and returns each float input's gradient."""
    op = getattr(ops, backward.name).default
    differentiable = [port.name for port in forward.inputs if port.is_float]

    def function(call: Call, gradient: Tensor) -> Gradients:
        known = {**vars(call), GRADIENT: gradient, "summation": summation()}
        results = op(*(known[argument.name] for argument in op._schema.arguments))
        return dict(zip(differentiable, [results] if isinstance(results, Tensor) else results, strict=True))

    return Backward(function)


def _register(name: str, backward: Backward) -> None:
    op = getattr(ops, name).default
    names = [argument.name for argument in op._schema.arguments]

    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        given = dict(zip(names, inputs, strict=True))
        tensors = {key: value for key, value in given.items() if isinstance(value, Tensor)}
        for key in tensors.keys() & backward.shape_only:
            given[key] = SimpleNamespace(shape=tensors.pop(key).shape)
        ctx.others = {key: value for key, value in given.items() if key not in tensors}
        ctx.names = list(tensors)
        ctx.save_for_backward(*tensors.values(), *(output[place] for place in backward.kept))

    def differentiate(ctx: Any, *output_gradients: Tensor) -> tuple[Tensor | None, ...]:
        saved = ctx.saved_tensors
        wanted = {key for key, wants in zip(names, ctx.needs_input_grad, strict=False) if wants}
        tensors = dict(zip(ctx.names, saved, strict=False))
        call = Call(**ctx.others, **tensors, kept=saved[len(tensors) :], wanted=wanted)
        gradients = backward.function(call, *output_gradients)
        return tuple(gradients.get(key) if key in wanted else None for key in names)

    torch.library.register_autograd(op, differentiate, setup_context=setup_context, lib=library)


def _refuse(name: str, why: str) -> None:
    def differentiate(_ctx: Any, *_gradients: Tensor) -> None:
        raise NotImplementedError(f"kernelscope.{name} has no gradient: {why}")

    torch.library.register_autograd(getattr(ops, name).default, differentiate, lib=library)


_BACKWARD_OPS = {spec.backward_of: spec for spec in SPECS.values()}

for _name, _spec in SPECS.items():
    if _spec.backward_of is not None:
        _refuse(_name, "second derivatives are not supported")
    elif not any(port.is_float for port in _spec.outputs):
        # Its outputs are integers, so autograd has nothing to record.
        library.impl(_name, torch.library.fallthrough_kernel, "Autograd")
    elif _name in GRADIENTS:
        _register(_name, GRADIENTS[_name])
    elif _name in _BACKWARD_OPS:
        _register(_name, _through(_BACKWARD_OPS[_name], _spec))
    else:
        _refuse(_name, _spec.no_gradient or "it has no backward op")
