"""`kernelscope.patch`: puts our attention kernel into the models of transformers, which it does not import.

A patched module keeps its identity, parameters and hooks. Only its class changes, to a subclass with another
`forward`, so other models in the process are not affected.
"""

import functools
import inspect
import types
from collections.abc import Callable, Sequence
from typing import Any, cast

import torch
from torch import Tensor
from torch.nn import Module

from ._arguments import checked
from .deformable import MSDeformAttnFunction

#: The function that Mask2Former's attention calls. The other models have a submodule for the sampling.
FUNCTION = "multi_scale_deformable_attention"


def _sampling_module(
    self: Module,
    value: Tensor,
    value_spatial_shapes: Tensor,
    value_spatial_shapes_list: Sequence[tuple[int, int]],
    level_start_index: Tensor,
    sampling_locations: Tensor,
    attention_weights: Tensor,
    im2col_step: int,
) -> Tensor:
    # As in transformers, the levels follow each other, and their start indices are not read.
    return MSDeformAttnFunction.apply(
        value, value_spatial_shapes, None, sampling_locations, attention_weights
    )


def _sampling_function(
    value: Tensor,
    value_spatial_shapes: Tensor | Sequence[tuple[int, int]],
    sampling_locations: Tensor,
    attention_weights: Tensor,
) -> Tensor:
    if not isinstance(value_spatial_shapes, Tensor):
        value_spatial_shapes = torch.tensor(value_spatial_shapes, device=value.device)
    return MSDeformAttnFunction.apply(
        value, value_spatial_shapes, None, sampling_locations, attention_weights
    )


def _can_replace(theirs: Any, ours: Callable[..., Tensor]) -> bool:
    return (
        inspect.isfunction(theirs)
        and str(theirs.__module__).startswith("transformers.")
        and list(inspect.signature(theirs).parameters) == list(inspect.signature(ours).parameters)
    )


def _new_forward(original: type[Module]) -> Callable[..., Any] | None:
    forward = inspect.getattr_static(original, "forward")
    if original.__name__ == "MultiScaleDeformableAttention" and _can_replace(forward, _sampling_module):
        return _sampling_module
    if not inspect.isfunction(forward) or FUNCTION not in forward.__code__.co_names:
        return None
    if not _can_replace(forward.__globals__.get(FUNCTION), _sampling_function):
        return None
    # The same code sees our function in the place of theirs. If the scope kept its module's name,
    # torch.compile would look the function up in that module.
    scope = {**forward.__globals__, FUNCTION: _sampling_function}
    del scope["__name__"]
    copy = types.FunctionType(
        forward.__code__.replace(), scope, forward.__name__, forward.__defaults__, forward.__closure__
    )
    copy.__kwdefaults__, copy.__module__ = forward.__kwdefaults__, __name__
    return copy


def _blank(original: Any) -> Any:
    return object.__new__(_subclass(original) or original)


class _Patched:
    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        """The subclass cannot be imported by its name, so pickle and deepcopy derive it again."""
        return _blank, (type(self).__bases__[1],), cast(Module, self).__getstate__()


@functools.cache
def _subclass(original: type[Module]) -> Any:
    """None if there is nothing to replace in this class."""
    forward = _new_forward(original)
    if forward is None:
        return None
    # transformers finds some modules by the name of their class.
    return type(original.__name__, (_Patched, original), {"forward": forward, "__module__": __name__})


class Patch:
    """What `patch` returns. As a context manager, it is undone on exit."""

    def __init__(self, modules: dict[str, Module], skipped: dict[str, str]) -> None:
        self._modules = modules
        #: The names of the modules that call our kernel, as in `named_modules`.
        self.replaced = list(modules)
        #: The deformable attention that was left as it is: the reason, by the module's name.
        self.skipped = skipped

    def undo(self) -> None:
        for module in self._modules.values():
            if isinstance(module, _Patched):
                module.__class__ = type(module).__bases__[1]
        self.replaced = []
        self._modules = {}

    def __enter__(self) -> "Patch":
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()

    def __repr__(self) -> str:
        count = len(self.replaced)
        lines = [f"kernelscope replaced deformable attention in {count} module{'' if count == 1 else 's'}"]
        lines += [f"  {name or '(the model)'}" for name in self.replaced]
        lines += [f"  skipped {name}: {reason}" for name, reason in self.skipped.items()]
        return "\n".join(lines)


@checked
def patch(model: Module, *, quiet: bool = False) -> Patch:
    """Makes the deformable attention in a model of transformers call our kernel, and prints what it replaced.

    The model is changed in place, and its state dict stays the same. `undo` on the result restores it.
    """
    modules, skipped = {}, {}
    classes: dict[Module, Any] = {module: type(module) for module in model.modules()}
    known = {
        module: each if issubclass(each, _Patched) else _subclass(each) for module, each in classes.items()
    }
    for name, module in model.named_modules():
        if known[module] and "forward" in vars(module):
            skipped[name] = "another library has already replaced its forward method"
        elif known[module]:
            modules[name] = module
        elif hasattr(module, "sampling_offsets") and not any(known[child] for child in module.children()):
            skipped[name] = f"{type(module).__name__} is not supported"
    if not modules:
        found = next((f"; {name} was skipped, since {reason}" for name, reason in skipped.items()), "")
        raise ValueError(
            "patch: model must contain the deformable attention of transformers' Deformable DETR, "
            f"Grounding DINO, RT-DETR or Mask2Former, but {type(model).__name__} has none to replace{found}"
        )
    for module in modules.values():
        module.__class__ = known[module]
    result = Patch(modules, skipped)
    if not quiet:
        print(result)
    return result
