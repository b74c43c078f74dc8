"""Finds out by trial runs at which sizes and values a problem's reference works."""

import contextlib
import functools
import math
import sys
from collections.abc import Mapping
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map_only

from .problem import Params, Problem, cached_by_params, tensors_in
from .tensors import compact, flatten
from .values import varied

#: A number from this on is a size even if no input has it, as that of a hidden layer.
_MIN_INNER_SIZE = 16
_MAX_TRIAL_ELEMENTS = 1_200_000
_CUDNN = ("conv", "lstm", "gru", "rnn_")

Shapes = list[tuple[int, ...]]


class _Spy(TorchFunctionMode):
    uses_cudnn = False

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.uses_cudnn = self.uses_cudnn or getattr(function, "__name__", "").startswith(_CUDNN)
        return function(*args, **(kwargs or {}))


def _random_state(device: torch.device) -> bytes:
    return bytes(
        (torch.cuda.get_rng_state(device) if device.type == "cuda" else torch.get_rng_state()).numpy()
    )


def _tells_something(outputs: list[torch.Tensor]) -> bool:
    """A constant output, such as a normalisation over one element gives, holds nothing but rounding."""
    return all(output.numel() > 0 for output in outputs) and any(
        output.numel() == 1 or not output.is_floating_point() or not output.min() == output.max()
        for output in outputs
    )


class Trials:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.input_shapes = cached_by_params(self._input_shapes, 256)
        #: The outputs' shapes, or None where the reference fails, or gives nothing to check.
        self.output_shapes = cached_by_params(self._output_shapes, 256)
        defaults = problem.defaults
        whole = [name for name, value in defaults.items() if type(value) is int and value > 0]
        self.input_sizes = [
            name
            for name in whole
            if self.input_shapes({**defaults, name: 2 * defaults[name]})
            not in (None, self.input_shapes(defaults))
        ]
        self.sizes = [name for name in whole if name in self.input_sizes or defaults[name] >= _MIN_INNER_SIZE]
        self.device, self.small = self._find_small_sizes()
        self._observe()

    def _input_shapes(self, params: Params) -> Shapes | None:
        with contextlib.suppress(Exception):
            return [tuple(tensor.shape) for tensor in tensors_in(self.problem.outline(params))]
        return None

    def elements(self, params: Params) -> float:
        shapes = self.input_shapes(params)
        return math.inf if shapes is None else sum(map(math.prod, shapes))

    def _prepare(self, params: Params, values: str, device: torch.device) -> Any:
        arguments = tree_map_only(
            torch.Tensor,
            lambda tensor: varied(tensor, values).to(device, copy=True),
            self.problem.arguments(params),
        )
        return functools.partial(self.problem.reference(params, device, False), *arguments)

    @torch.no_grad()
    def run(self, params: Params, values: str, device: torch.device) -> list[torch.Tensor]:
        return [compact(output) for output in flatten(self._prepare(params, values, device)())]

    def _output_shapes(self, params: Params, values: str = "given") -> Shapes | None:
        if self.elements(params) > max(_MAX_TRIAL_ELEMENTS, 2 * self.elements(self.small)):
            return None
        with contextlib.suppress(Exception):
            outputs = self.run(params, values, self.device)
            finite = not self._is_finite or all(output.isfinite().all() for output in outputs)
            if finite and len(outputs) == len(self.outputs) and _tells_something(outputs):
                return [tuple(output.shape) for output in outputs]
        return None

    def limited_to(self, limit: int) -> dict[str, Any]:
        """Sizes that are equal stay so, and powers of two stay multiples of each other."""
        return {
            name: min(value, limit) if name in self.sizes else value
            for name, value in self.problem.defaults.items()
        }

    def _divided_by(self, factor: int) -> dict[str, Any]:
        """Sizes keep their ratios, as a number of channels and a number of groups must."""
        return {
            name: max(value // factor, min(value, 2)) if name in self.sizes else value
            for name, value in self.problem.defaults.items()
        }

    def _find_small_sizes(self) -> tuple[torch.device, dict[str, Any]]:
        candidates = [self.limited_to(limit) for limit in (8, 16, 32, 64, 128, 256)]
        candidates += [self._divided_by(factor) for factor in (256, 64, 16, 4)]
        candidates = [each for each in candidates if each != self.problem.defaults]
        for device in self.problem.trial_devices:
            working: list[dict[str, Any]] = []
            for params in candidates:
                with contextlib.suppress(Exception):
                    if working and self.elements(params) > _MAX_TRIAL_ELEMENTS:
                        continue
                    if _tells_something(self.run(params, "given", device)):
                        return device, params
                    working.append(params)
            if working:
                return device, working[0]
        # Few inputs are cheap to try on the CPU, whatever their sizes.
        if (
            len(self.problem.trial_devices) > 1
            and self.elements(self.problem.defaults) <= _MAX_TRIAL_ELEMENTS
        ):
            with contextlib.suppress(Exception):
                self.run(self.problem.defaults, "given", self.problem.trial_devices[0])
                return self.problem.trial_devices[0], dict(self.problem.defaults)
        return self.problem.trial_devices[-1], dict(self.problem.defaults)

    @torch.no_grad()
    def _observe(self) -> None:
        """This is the one trial whose error the user sees."""
        call = self._prepare(self.small, "given", self.device)
        before = _random_state(self.device)
        with (
            torch.compiler.set_stance("force_eager")
            if "torch._dynamo" in sys.modules
            else contextlib.nullcontext(),
            _Spy() as spy,
        ):
            result = call()
        outputs = flatten(result)
        self.output_keys = list(result) if isinstance(result, Mapping) else []
        #: The places among the inputs of those that the reference writes to.
        self.changed_inputs = {at for at, tensor in enumerate(tensors_in(call.args)) if tensor._version > 0}
        self.is_random = _random_state(self.device) != before
        self.uses_cudnn = spy.uses_cudnn
        self.outputs = [compact(output) for output in outputs]
        self._is_finite = all(output.isfinite().all() for output in self.outputs)
