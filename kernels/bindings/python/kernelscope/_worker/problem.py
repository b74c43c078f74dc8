"""An op that Python alone defines: a problem file, or the arguments of `kernelscope.check`."""

import abc
import contextlib
import functools
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from . import choice, float64, settings
from .errors import WorkerError
from .source import Source, seed
from .weights import Constructed, construct, share_weights

Params = Mapping[str, Any]
#: Makes the function or module for these parameters, on the device, in float64 or not.
Factory = Callable[[Params, torch.device, bool], Any]


def cached_by_params(function: Callable[..., Any], size: int) -> Callable[..., Any]:
    """For a function whose first argument is the parameters, which cannot be hashed as they are."""
    cached = functools.lru_cache(size)(lambda items, *more: function(dict(items), *more))
    return lambda params, *more: cached(tuple(sorted(params.items())), *more)


def tensors_in(arguments: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(arguments) if isinstance(leaf, torch.Tensor)]


class Problem(abc.ABC):
    name: str
    #: The numbers that can be set, with their defaults.
    defaults: dict[str, Any]
    settings: settings.Settings
    #: Where trial runs are made. The CPU raises an error for an invalid input, where a GPU may lose its
    #: context.
    trial_devices: list[torch.device]

    @abc.abstractmethod
    def arguments(self, params: Params) -> list[Any]:
        """What the reference is called with. It is the same each time."""

    @abc.abstractmethod
    def reference(self, params: Params, device: torch.device, in_float64: bool) -> Any: ...

    def outline(self, params: Params) -> list[Any]:
        """The arguments, without the memory and time that their values take, where that can be done."""
        with contextlib.suppress(Exception), torch.device("meta"):
            return self.arguments(params)
        return self.arguments(params)


class FileProblem(Problem):
    def __init__(self, source: Source, name: str, device: torch.device) -> None:
        self.name, self.settings = name, {}
        self.defaults = {
            name: value for name, value in source.defaults.items() if isinstance(value, int | float)
        }
        self.trial_devices = list(dict.fromkeys([torch.device("cpu"), device]))
        self._source = source
        self._module = cached_by_params(self._run, 64)
        self._model = cached_by_params(lambda params: self._construct(self._module(params).Model, params), 3)
        with settings.own(self.settings):
            module = self._module(self.defaults)
        for needed in ("Model", "get_inputs"):
            if not callable(getattr(module, needed, None)):
                raise WorkerError(
                    "input",
                    f"{source.path} has no {needed}. A problem file needs the class Model and the function "
                    "get_inputs, and a kernel is given with --kernel",
                )

    def _typed(self, params: Params) -> dict[str, Any]:
        return {name: type(self.defaults[name])(value) for name, value in params.items()}

    def _run(self, params: Params) -> ModuleType:
        with torch.device("cpu") if torch.get_default_device().type == "meta" else contextlib.nullcontext():
            return self._source.run(self._typed(params))

    def _construct(self, model: Any, params: Params) -> Constructed:
        seed(1)
        arguments: list[Any] = getattr(self._module(params), "get_init_inputs", list)()
        seed(2)
        return construct(model, arguments)

    def arguments(self, params: Params) -> list[Any]:
        get_inputs = self._module(params).get_inputs
        seed(3)
        arguments = get_inputs()
        return list(arguments) if isinstance(arguments, list | tuple) else [arguments]

    def reference(self, params: Params, device: torch.device, in_float64: bool) -> Any:
        return float64.placed(self._model(params).module, device, in_float64)

    def solution(self, source: Source, first: ModuleType, modules: list[ModuleType]) -> Factory:
        """`first` is the file as it has run already. It runs again for other sizes if it has a copy of
        them."""
        shared = [name for name, value in self.defaults.items() if source.defaults.get(name) == value]

        def run(values: Params) -> ModuleType:
            if all(value == self.defaults[name] for name, value in values.items()):
                return first
            modules.append(source.run(self._typed(values)))
            return modules[-1]

        module_for = cached_by_params(run, 64)

        def make(params: Params, device: torch.device, in_float64: bool) -> Any:
            function = choice.solution(source, module_for({name: params[name] for name in shared}))
            if not choice.is_module_class(function):
                return function
            model = self._construct(function, params)
            share_weights(self._model(params), model)
            return model.module.to(device)

        choice.solution(source, first)
        return make
