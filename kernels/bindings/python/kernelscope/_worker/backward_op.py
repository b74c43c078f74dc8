"""The gradients of a problem, as an op of their own. One call is the forward pass and then the backward
pass."""

import functools
from typing import Any

import torch

from .edge_cases import Case, EdgeCases
from .errors import WorkerError
from .ports import Port, axes_of, unique
from .problem import Params
from .problem_op import ProblemOp, output_port
from .tensors import flatten
from .trials import Shapes, Trials
from .variant import Binding, Call
from .weights import counterparts


def _weights_of(function: Any) -> dict[str, torch.Tensor]:
    named = function.named_parameters() if isinstance(function, torch.nn.Module) else ()
    return {name: weight for name, weight in named if weight.requires_grad}


class BackwardOp(ProblemOp):
    def __init__(self, trials: Trials, cases: EdgeCases, device: torch.device, tolerance: float) -> None:
        super().__init__(trials, cases, device, tolerance)
        self.name, self.title = f"{self.name}_backward", f"{self.name}, forward and backward"
        self._forward_inputs = len(self.inputs)
        weights = self._weights(trials.small)
        axes = axes_of(trials, self._weight_shapes, [tuple(weight.shape) for weight in weights.values()])
        gradients = [
            (port.name, port.axes, port.dtype) for port in self.inputs if port.dtype.is_floating_point
        ]
        gradients += [
            (name, each, weight.dtype) for (name, weight), each in zip(weights.items(), axes, strict=True)
        ]
        upstream = [
            Port(unique(f"grad_{port.name}", self._taken), port.axes, port.dtype, port.order)
            for port in self.outputs
            if port.dtype.is_floating_point
        ]
        if not upstream or not gradients:
            raise WorkerError(
                "input", f"{trials.problem.name} has no gradients: it needs floating-point inputs and outputs"
            )
        self.inputs += upstream
        self.outputs = [
            output_port(unique("grad_" + name.replace(".", "_"), self._taken), each, dtype)
            for name, each, dtype in gradients
        ]

    def _weights(self, params: Params) -> dict[str, torch.Tensor]:
        return _weights_of(self.problem.reference(params, self.trials.device, False))

    def _weight_shapes(self, params: Params) -> Shapes | None:
        works = self.trials.output_shapes(params) is not None
        return [tuple(weight.shape) for weight in self._weights(params).values()] if works else None

    def make_inputs(self, case: Case) -> list[torch.Tensor]:
        inputs = super().make_inputs(case)
        outputs = self.trials.run(case["params"], case.get("values", "given"), self.device)
        generator = torch.Generator().manual_seed(5)
        shapes = [output.shape for output in outputs if output.is_floating_point()]
        return inputs + [
            port.stored(torch.randn(shape, generator=generator, device="cpu").to(port.dtype))
            for port, shape in zip(self.inputs[self._forward_inputs :], shapes, strict=True)
        ]

    def call_of(self, function: Any, binding: Binding, tensors: list[torch.Tensor]) -> Call:
        inputs = [
            tensor.detach().requires_grad_(tensor.is_floating_point())
            for tensor in tensors[: self._forward_inputs]
        ]
        leaves = [tensor for tensor in inputs if tensor.requires_grad]
        reference = self.problem.reference(binding.params, self.trials.device, False)
        if names := list(_weights_of(reference)):
            own = counterparts(reference, function) if isinstance(function, torch.nn.Module) else {}
            if missing := [name for name in names if name not in own or not own[name].requires_grad]:
                raise WorkerError(
                    "error",
                    f"it has no parameter that stands for the reference's {missing[0]}, whose gradient is "
                    "checked",
                )
            leaves += [own[name] for name in names]
        forward = super().call_of(function, binding, inputs)
        upstream = tensors[self._forward_inputs :]
        return functools.partial(_gradients, forward, self.trials.output_keys, leaves, upstream)


def _gradients(
    forward: Call, keys: list[Any], leaves: list[torch.Tensor], upstream: list[torch.Tensor]
) -> Any:
    # On this thread, the backward pass has the same stream and settings as the forward pass.
    with torch.enable_grad(), torch.autograd.set_multithreading_enabled(False):
        outputs = [output for output in flatten(forward(), keys) if output.is_floating_point()]
        pairs = [
            (output, gradient)
            for output, gradient in zip(outputs, upstream, strict=False)
            if output.requires_grad
        ]
        if not pairs:
            raise WorkerError(
                "error",
                "its output has no gradient function; wrap the kernel in a torch.autograd.Function that "
                "has a backward pass",
            )
        return torch.autograd.grad(
            [output for output, _ in pairs],
            leaves,
            [gradient.to(output.dtype) for output, gradient in pairs],
            materialize_grads=True,
        )
