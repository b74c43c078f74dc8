"""Python variants of an op that has a spec: a built-in one, or a folder of the user's."""

import functools
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

import torch

from . import choice, float64, settings
from .arguments import Arguments
from .errors import WorkerError
from .source import Source, seed
from .variant import Binding, Call, Variant


def run_timed(source: Source, own: settings.Settings) -> tuple[ModuleType, float]:
    start = time.perf_counter()
    with settings.own(own):
        module = source.run()
    return module, 1000 * (time.perf_counter() - start)


class SpecFunction:
    """A function, a module, or a module's class whose constructor takes the op's parameters."""

    def __init__(self, function: Any, spec: dict[str, Any], source: Source) -> None:
        where = f"{getattr(function, '__name__', type(function).__name__)} in {source.path}"
        self._function = function
        is_class = choice.is_module_class(function)
        self._constructor = Arguments(function, spec, where, with_ports=False) if is_class else None
        self._arguments = Arguments(
            functools.partial(function.forward, None) if is_class else function, spec, where
        )
        self._note = (
            self._arguments.by_position and f"By position, {where} gets {self._arguments.by_position}."
        )
        self._instance = functools.lru_cache(maxsize=3)(self._make_instance)
        self.drop_models = self._instance.cache_clear

    def unused_params(self) -> list[str]:
        unused = self._arguments.unused_params()
        return (
            [name for name in self._constructor.unused_params() if name in unused]
            if self._constructor
            else unused
        )

    def _make_instance(
        self, args: tuple[Any, ...], keywords: tuple[Any, ...], device: torch.device, in_float64: bool
    ) -> Any:
        if self._constructor is None:
            return float64.placed(self._function, device, in_float64)
        seed(0)
        return float64.placed(self._function(*args, **dict(keywords)).eval(), device, in_float64)

    def make_call(self, binding: Binding, wrap: Callable[[Any], Any] = lambda function: function) -> Call:
        args, keywords = self._constructor.given([], binding.params) if self._constructor else ([], {})
        function = self._instance(tuple(args), tuple(keywords.items()), binding.device, binding.in_float64)
        args, keywords = self._arguments.given(binding.inputs, binding.params)
        # The log is shown if the kernel fails, and a mistaken match may be why.
        if self._note:
            print(self._note)
            self._note = ""
        return functools.partial(wrap(function), *args, **keywords)


class SpecReference:
    def __init__(self, source: Source, spec: dict[str, Any]) -> None:
        self.settings: settings.Settings = {}
        self._output_names = [port["name"] for port in spec["outputs"]]
        self._module, self._import_ms = run_timed(source, self.settings)
        self._function = SpecFunction(choice.reference(source, self._module), spec, source)

    # The reference runs on every device, so the tensors and modules at its file's top level follow it.
    def _move_globals(self, device: torch.device) -> None:
        for name, value in list(vars(self._module).items()):
            if isinstance(value, torch.Tensor | torch.nn.Module):
                setattr(self._module, name, value.to(device))

    def variant(self, compiled: bool) -> Variant:
        def make_call(binding: Binding) -> Call:
            self._move_globals(binding.device)
            return (
                self._function.make_call(binding, torch.compile)
                if compiled
                else self._function.make_call(binding)
            )

        return Variant(
            make_call,
            self.settings,
            is_reference=not compiled,
            output_keys=self._output_names,
            import_ms=self._import_ms,
            modules=[self._module],
            drop_models=self._function.drop_models,
        )


def require_some(found: dict[str, Any], source: Source, ops: list[str]) -> None:
    if not found:
        raise WorkerError(
            "input",
            f"{source.path} has no function that is named after one of the ops, which are {', '.join(ops)}",
        )
