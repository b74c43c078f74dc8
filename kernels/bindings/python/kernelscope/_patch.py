"""`kernelscope.patch`: puts our attention kernel into the models of transformers, which it does not import.

A patched module keeps its identity, parameters and hooks. Only its class changes, to a subclass with another
`forward`, so other models in the process are not affected.

If it can, `patch` replaces a whole attention module's `forward`, to fuse its softmax and offsets too.
Otherwise it replaces only the sampling.
"""

import functools
import inspect
import types
from collections.abc import Callable, Sequence
from typing import Any, cast

from torch import Tensor
from torch.nn import Module

from ._arguments import checked
from ._fused_attention import fused_forward, level_shapes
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
    shapes = level_shapes(value_spatial_shapes, value.device)
    return MSDeformAttnFunction.apply(value, shapes, None, sampling_locations, attention_weights)


def _is_transformers(function: Any) -> bool:
    return inspect.isfunction(function) and str(function.__module__).startswith("transformers.")


def _can_replace(theirs: Any, ours: Callable[..., Tensor]) -> bool:
    wanted = list(inspect.signature(ours).parameters)
    return _is_transformers(theirs) and list(inspect.signature(theirs).parameters) == wanted


def _new_forward(original: type[Module]) -> Callable[..., Any] | None:
    forward = inspect.getattr_static(original, "forward")
    if original.__name__ == "MultiScaleDeformableAttention" and _can_replace(forward, _sampling_module):
        return _sampling_module
    if not inspect.isfunction(forward):
        return None
    unfused = _with_our_function(forward) if FUNCTION in forward.__code__.co_names else None
    theirs = unfused or (forward if "attn" in forward.__code__.co_names else None)
    if theirs is None or not _is_transformers(forward) or "sampling_offsets" not in forward.__code__.co_names:
        return unfused
    fused = fused_forward(original, theirs, _sampling_module)
    return _unless_hooked(fused, theirs) if fused else unfused


def _has_hooks(module: Module) -> bool:
    forward = module._forward_hooks, module._forward_pre_hooks
    return any(len(hooks) > 0 for hooks in (*forward, module._backward_hooks, module._backward_pre_hooks))


def _unless_hooked(fused: Callable[..., Any], theirs: Callable[..., Any]) -> Callable[..., Any]:
    """A fused forward does not call the submodule `attn`, so it would miss a hook that is added later."""

    def forward(self: Module, *args: Any, **kwargs: Any) -> Any:
        sampler = getattr(self, "attn", None)
        return (theirs if isinstance(sampler, Module) and _has_hooks(sampler) else fused)(
            self, *args, **kwargs
        )

    return forward


def _with_our_function(forward: types.FunctionType) -> Callable[..., Any] | None:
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


def _replacement(module: Any) -> Any:
    """The class that `patch` gives to a module, or None."""
    kind: Any = type(module)
    if issubclass(kind, _Patched):
        return kind
    subclass, sampler = _subclass(kind), module._modules.get("attn")
    if subclass is None or sampler is None:
        return subclass
    # A fused forward does not call this submodule, which must therefore be nothing but the known sampling.
    is_plain = not _has_hooks(sampler) and "forward" not in vars(sampler) and "forward" not in vars(module)
    return subclass if is_plain and _subclass(sampler.__class__) else None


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
    known = {module: _replacement(module) for module in model.modules()}
    bypassed = {getattr(module, "attn", None) for module, subclass in known.items() if subclass}
    for name, module in model.named_modules():
        if module in bypassed:
            continue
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
