"""A function that the worker calls: a kernel, a reference, or a reference under torch.compile."""

import contextlib
import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any

import torch

from . import float64, settings
from .errors import WorkerError, locate
from .tensors import flatten


@dataclass
class Binding:
    """What the next calls run on."""

    inputs: list[torch.Tensor | None]
    params: dict[str, Any]
    device: torch.device
    in_float64: bool


Call = Callable[[], Any]


@dataclass
class Variant:
    make_call: Callable[[Binding], Call]
    #: Those of PyTorch's settings that differ for it. A kernel starts with its reference's.
    settings: settings.Settings
    is_reference: bool = False
    #: Whether it may switch TF32 on, because its reference does or the tolerance allows for it.
    may_lower_precision: bool = True
    needs_gpu: bool = False
    unused_params: list[str] = field(default_factory=list)
    may_omit_outputs: bool = False
    #: The order of the outputs, if it returns them in a dict.
    output_keys: list[Any] = field(default_factory=list)
    #: Whether each output is an integer one.
    integer_outputs: list[bool] = field(default_factory=list)
    import_ms: float = 0
    #: Its file's modules, in which Triton's autotuners are found.
    modules: list[ModuleType] = field(default_factory=list)
    #: Drops the models that `make_call` has placed on a device.
    drop_models: Callable[[], None] = lambda: None
    _call: Call | None = None

    def bind(self, inputs: list[torch.Tensor | None], params: dict[str, Any], in_float64: bool) -> None:
        device = next(tensor.device for tensor in inputs if tensor is not None)
        if device.type == "cuda":
            torch.cuda.set_stream(torch.cuda.default_stream(device))
        self._binding = Binding(inputs, params, device, in_float64)
        self._make_call()

    def _make_call(self) -> Call:
        with settings.own(self.settings):
            self._call = self.make_call(self._binding)
        self._is_first = True
        return self._call

    def release_memory(self) -> None:
        self._call = None
        self.drop_models()

    def __call__(self, stream: int | None) -> list[torch.Tensor]:
        """All but the first call on a binding may be timed, so those do as little else as they can."""
        torch.set_grad_enabled(False)
        call = self._call or self._make_call()
        if self._is_first:
            return self._first_call(call)
        threads = threading.active_count()
        if self.settings or stream:
            with self._on(stream), settings.own(self.settings) if self.settings else contextlib.nullcontext():
                results = flatten(call(), self.output_keys)
        else:
            results = flatten(call(), self.output_keys)
        if threading.active_count() > threads and not self.is_reference:
            raise WorkerError(
                "work on another thread",
                "a thread that it has started is still running when it returns, so that work is not "
                "timed; join it",
            )
        return results

    def _on(self, stream: int | None) -> contextlib.AbstractContextManager[Any]:
        return torch.cuda.stream(torch.cuda.ExternalStream(stream)) if stream else contextlib.nullcontext()

    # A compiler may start threads of its own here.
    def _first_call(self, call: Call) -> list[torch.Tensor]:
        self._is_first = False
        try:
            with (
                settings.own(self.settings),
                float64.everywhere() if self._binding.in_float64 else contextlib.nullcontext(),
            ):
                results = flatten(call(), self.output_keys)
        except Exception as error:
            if self._binding.device.type == "cpu" and self._fails_for_want_of_gpu(error):
                raise WorkerError("unsupported", f"it needs a GPU; on the CPU, {locate(error)}") from None
            raise
        self.require_full_precision()
        return results

    def _fails_for_want_of_gpu(self, error: Exception) -> bool:
        if isinstance(error, WorkerError):
            return False
        if self.needs_gpu and os.environ.get("TRITON_INTERPRET") != "1":
            return True
        return re.search(r"\b(CUDA|NVIDIA|GPU|is_cuda)\b", locate(error).split(": ", 1)[-1]) is not None

    def require_full_precision(self) -> None:
        if not self.may_lower_precision and settings.lowers_precision(self.settings):
            raise WorkerError(
                "lower precision",
                "it switches TF32 or autocast on for the whole program, and the reference does not; "
                "remove that, or allow for it with --tolerance",
            )

    def require_whole_numbers(self, results: list[torch.Tensor]) -> None:
        """The conversion to an integer output would hide their fractions."""
        for at, (result, is_integer) in enumerate(zip(results, self.integer_outputs, strict=False)):
            if is_integer and result.is_floating_point() and not torch.equal(result, result.round()):
                raise WorkerError("error", f"its output {at + 1} must hold whole numbers, and does not")

    def take_autotuning_ms(self) -> float:
        seconds = 0.0
        for name, value in (item for module in self.modules for item in list(vars(module).items())):
            while type(value).__module__.startswith("triton."):  # heuristics may wrap the autotuner
                if taken := vars(value).pop("bench_time", None):
                    seconds += taken
                    print(f"Triton's autotuner chose for {name}: {value.best_config}")
                value = getattr(value, "fn", None)
        return 1000 * seconds
