"""A problem as an op of the worker's: its spec, its inputs, and calls of its variants."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_flatten, tree_unflatten

from . import settings
from .arguments import signature_of
from .edge_cases import Case, EdgeCases
from .errors import WorkerError
from .ports import Port, axes_of, order_of, unique
from .problem import Factory, Params, cached_by_params, tensors_in
from .trials import Trials
from .values import varied
from .variant import Binding, Call, Variant

#: PyTorch lets cuDNN use TF32 by default, at some sizes and not at others.
_TF32_TOLERANCE = 4e-3
_MAX_PARAM = 2**40
#: So many elements are checked within a minute, and in a few GB of memory.
_ADVISED_ELEMENTS = 2**27
_RANDOM_NOTE = (
    "The reference draws random numbers, so a kernel is right only if it draws the same ones. To switch "
    "dropout off, call eval() in the model's constructor."
)


def _output_dtype(dtype: torch.dtype) -> torch.dtype:
    if dtype.is_floating_point:
        return torch.float32 if dtype is torch.float64 else dtype
    return torch.int64 if dtype is torch.int64 else torch.int32


def output_port(name: str, axes: list[Any], dtype: torch.dtype) -> Port:
    return Port(name, axes, _output_dtype(dtype), tuple(range(len(axes))))


class ProblemOp:
    def __init__(self, trials: Trials, cases: EdgeCases, device: torch.device, tolerance: float) -> None:
        self.problem, self.trials, self.cases = trials.problem, trials, cases
        self.device, self.tolerance = device, tolerance
        self.name = self.title = self.problem.name
        self._taken = set(self.problem.defaults)
        self._outline = cached_by_params(self._other_arguments, 64)
        self.inputs = self._input_ports()
        if not self.inputs or not trials.outputs:
            raise WorkerError("input", f"{self.name} must take at least one tensor, and return at least one")
        axes = axes_of(trials, trials.output_shapes, [tuple(output.shape) for output in trials.outputs])
        self.outputs = [
            output_port(unique("output", self._taken), each, output.dtype)
            for each, output in zip(axes, trials.outputs, strict=True)
        ]

    def _input_ports(self) -> list[Port]:
        trials = self.trials
        arguments = self.problem.arguments(trials.small)
        signature = signature_of(self.problem.reference(trials.small, trials.device, False))
        names = [each.name for each in signature if each.kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD]
        names += ["input"] * len(arguments)
        named = [
            (name, tensor)
            for name, argument in zip(names, arguments, strict=False)
            for tensor in tensors_in(argument)
        ]
        axes = axes_of(trials, trials.input_shapes, [tuple(tensor.shape) for _, tensor in named])
        return [
            Port(unique(name, self._taken), each, tensor.dtype, order_of(tensor))
            for (name, tensor), each in zip(named, axes, strict=True)
        ]

    def spec(self, variants: list[dict[str, Any]]) -> dict[str, Any]:
        def param(name: str, value: Any) -> dict[str, Any]:
            is_size = name in self.trials.sizes
            low, high = (0, 1) if isinstance(value, bool) else (1 if is_size else -_MAX_PARAM, _MAX_PARAM)
            if isinstance(value, float):
                return {
                    "name": name,
                    "help": "",
                    "type": "real",
                    "min": -1e300,
                    "max": 1e300,
                    "default": value,
                }
            role = "input" if is_size else "kernel"
            return {
                "name": name,
                "help": "",
                "type": "integer",
                "min": low,
                "max": high,
                "default": int(value),
                "role": role,
            }

        return {
            "name": self.name,
            "title": self.title,
            "input": "",
            "view": "",
            "inputs": [port.spec() for port in self.inputs],
            "outputs": [port.spec() for port in self.outputs],
            "params": [param(name, value) for name, value in self.problem.defaults.items()],
            "variants": variants,
        }

    def default_tolerance(self) -> float:
        """0 for that of each output's dtype."""
        with settings.own(self.problem.settings):
            now = settings.current()
        uses_tf32 = settings.lowers_precision(now) or (
            self.trials.uses_cudnn and now["cudnn.conv.fp32_precision"] == "tf32"
        )
        is_float32 = all(port.dtype is torch.float32 for port in self.outputs if port.dtype.is_floating_point)
        return _TF32_TOLERANCE if self.device.type == "cuda" and uses_tf32 and is_float32 else 0

    def count_elements(self, params: Params) -> dict[str, Any]:
        inputs = sum(tensor.numel() for tensor in tensors_in(self.problem.outline(params)))
        outputs = sum(port.estimated_elements(self.trials.small, params) for port in self.outputs)
        advice, excess = [], (inputs + outputs) / _ADVISED_ELEMENTS
        for name in self.trials.input_sizes:
            value = params[name]
            while excess > 1 and value >= 2 * self.trials.small[name]:
                value, excess = value // 2, excess / 2
            advice += [f"--set {name}={value}"] if value != params[name] else []
        return {
            "inputs": inputs,
            "outputs": outputs,
            "advice": f". Make it smaller, with {' '.join(advice)} for example" if advice else "",
        }

    def make_inputs(self, case: Case) -> list[torch.Tensor]:
        tensors = [
            varied(tensor, case.get("values", "given"))
            for tensor in tensors_in(self.problem.arguments(case["params"]))
        ]
        if [tensor.dim() for tensor in tensors] != [len(port.axes) for port in self.inputs[: len(tensors)]]:
            raise WorkerError("error", "get_inputs gives other tensors at these sizes than at smaller ones")
        for port, tensor in zip(self.inputs, tensors, strict=False):
            if tensor.numel() == 0:
                raise WorkerError("error", f"the input '{port.name}' has no elements, which is not supported")
        return [port.stored(tensor) for port, tensor in zip(self.inputs, tensors, strict=False)]

    def _other_arguments(self, params: Params) -> tuple[list[Any], Any]:
        """The leaves of the arguments with `...` in the place of each tensor, and their structure."""
        leaves, structure = tree_flatten(self.problem.outline(params))
        return [... if isinstance(leaf, torch.Tensor) else leaf for leaf in leaves], structure

    def arguments(self, params: Params, tensors: list[torch.Tensor]) -> list[Any]:
        leaves, structure = self._outline(params)
        left = iter(tensors)
        return list(tree_unflatten([next(left) if leaf is ... else leaf for leaf in leaves], structure))

    def call_of(self, function: Any, binding: Binding, tensors: list[torch.Tensor]) -> Call:
        changed = self.trials.changed_inputs
        if not changed:
            return functools.partial(function, *self.arguments(binding.params, tensors))

        # The reference works in place, so a kernel may too. Every call must start from the same values.
        def call() -> Any:
            own = [tensor.clone() if at in changed else tensor for at, tensor in enumerate(tensors)]
            return function(*self.arguments(binding.params, own))

        return call

    def variant(
        self, factory: Factory, own: settings.Settings, wrap: Callable[[Any], Any] | None = None, **more: Any
    ) -> Variant:
        instance = cached_by_params(factory, 2)
        # The log is shown if the kernel fails.
        notes = [_RANDOM_NOTE] if self.trials.is_random else []

        def make_call(binding: Binding) -> Call:
            if binding.in_float64 and self.trials.is_random:
                raise WorkerError("error", "it draws random numbers, which differ in float64")
            function = instance(binding.params, binding.device, binding.in_float64)
            tensors = [
                port.restored(tensor)
                for port, tensor in zip(self.inputs, binding.inputs, strict=True)
                if tensor is not None
            ]
            while notes:
                print(notes.pop())
            call = self.call_of(wrap(function) if wrap else function, binding, tensors)
            return functools.partial(_with_same_random_numbers, call) if self.trials.is_random else call

        def drop_models() -> None:
            nonlocal instance
            instance = cached_by_params(factory, 2)

        integers = [not port.dtype.is_floating_point for port in self.outputs]
        return Variant(
            make_call,
            own,
            integer_outputs=integers,
            output_keys=self.trials.output_keys,
            drop_models=drop_models,
            **more,
        )


def _with_same_random_numbers(call: Call) -> Any:
    torch.manual_seed(4)
    return call()
