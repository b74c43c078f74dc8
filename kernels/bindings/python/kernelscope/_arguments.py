"""Checks a public function's arguments against its annotations, so that an error names the argument.

Beside plain types, unions and `Literal`, it reads two kinds of `Annotated`:

- A tensor's axes and kind, as in `Annotated[Tensor, "[B,N,3] float"]`. Axes of one name must have one length,
  `...` stands for any leading axes, and the kind, `float` or `integer`, is optional.
- A number's least value, as in `Annotated[int, 1]`.

The compiled ops check their own shapes and ranges, so a function that only passes them on needs neither.
"""

import functools
import inspect
import numbers
import os
import types
from collections import abc
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

import numpy
import torch
from torch import Tensor

Function = TypeVar("Function", bound=Callable[..., Any])
Count = Annotated[int, 1]
Radius = Annotated[float, 0]

_NUMBERS = (int, float, numpy.number)
_NOUNS: dict[Any, str] = {
    Tensor: "a tensor",
    torch.nn.Module: "a torch.nn.Module",
    bool: "True or False",
    int: "an integer",
    float: "a number",
    str: "a string",
    type(None): "None",
    os.PathLike: "a path",
    abc.Callable: "a function",
    abc.Iterable: "a list",
    abc.Sequence: "a list",
    abc.Mapping: "a dict",
}
_ALSO_ACCEPTED: dict[Any, tuple[type, ...]] = {
    bool: (int, numpy.bool_),
    int: (torch.SymInt, numpy.integer),
    float: (int, torch.SymInt, torch.SymFloat, numpy.integer, numpy.floating),
}


@dataclass
class _Rule:
    """What one parameter accepts."""

    name: str
    wanted: str = ""
    classes: tuple[type, ...] = ()
    choices: tuple[Any, ...] = ()
    #: The classes of a list's items.
    items: tuple[type, ...] = ()
    least: float | None = None
    #: As written, and as its axes' names or fixed lengths.
    shape: str = ""
    axes: tuple[str | int, ...] = ()
    kind: str = ""


def _add(rule: _Rule, annotation: Any) -> list[str]:
    """Makes `rule` accept `annotation`, and returns the words for it."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, types.UnionType):
        return [word for part in parts for word in _add(rule, part)]
    if origin is Literal:
        rule.choices += parts
        return [repr(choice) for choice in parts]
    if origin is Annotated:
        if isinstance(parts[1], str):
            rule.shape, _, rule.kind = parts[1].partition(" ")
            axes = rule.shape.strip("[]").removeprefix("...,").split(",")
            rule.axes = tuple(int(axis) if axis.isdigit() else axis for axis in axes)
            return [f"{word} {rule.shape}" for word in _add(rule, parts[0])]
        rule.least = parts[1]
        return _add(rule, parts[0])
    wanted = origin or annotation
    rule.classes += (wanted, *_ALSO_ACCEPTED.get(wanted, ()))
    noun = _NOUNS.get(wanted, f"a {wanted.__name__}")
    if wanted in (abc.Sequence, abc.Iterable) and parts[0] in (Tensor, int):
        rule.items = (parts[0], *_ALSO_ACCEPTED.get(parts[0], ()))
        return [f"{noun} of {_NOUNS[parts[0]].split()[1]}s"]
    return [noun]


def _rule(parameter: inspect.Parameter) -> _Rule:
    rule = _Rule(parameter.name)
    *others, last = _add(rule, parameter.annotation)
    rule.wanted = f"{', '.join(others)} or {last}" if others else last
    return rule


def _shape_of(tensor: Tensor) -> str:
    return "[" + ",".join([str(length) for length in tensor.shape]) + "]"


def _dtype_of(tensor: Tensor) -> str:
    return str(tensor.dtype).removeprefix("torch.")


def _described(value: Any) -> str:
    if isinstance(value, Tensor):
        return f"a tensor {_shape_of(value)} of {_dtype_of(value)}"
    if value is None or isinstance(value, numbers.Number | str):
        return repr(value)
    return f"an object of type {type(value).__name__}"


def _stands_in(rule: _Rule, value: Any) -> bool:
    """PyTorch takes a tensor of one element for a number, and `torch.fx` traces with proxies."""
    if isinstance(value, numpy.ndarray) and value.ndim == 0:
        value = torch.as_tensor(value)
    if isinstance(value, Tensor) and int in rule.classes:
        return value.numel() == 1 and (float in rule.classes or not value.is_floating_point())
    return isinstance(value, torch.fx.Proxy)


def _too_small(function: str, rule: _Rule, value: object) -> ValueError:
    return ValueError(f"{function}: {rule.name} must be {rule.least} or more, not {value}")


def _check_other(function: str, rule: _Rule, value: Any) -> None:
    """For a value that has none of the rule's classes, and so must be a choice or stand in for a number."""
    if rule.choices:
        if not isinstance(value, str | int) or value not in rule.choices:
            raise ValueError(f"{function}: {rule.name} must be {rule.wanted}, not {_described(value)}")
        return
    if not _stands_in(rule, value):
        raise TypeError(f"{function}: {rule.name} must be {rule.wanted}, not {_described(value)}")
    is_known = not isinstance(value, torch.fx.Proxy) and not torch.compiler.is_compiling()
    if rule.least is not None and is_known and not value >= rule.least:
        raise _too_small(function, rule, f"{float(value):g}")


def _check_value(function: str, rule: _Rule, value: Any) -> None:
    # torch.compile cannot trace the test of a tensor against a protocol, which may be among the classes.
    if Tensor in rule.classes and isinstance(value, Tensor):
        return
    if not isinstance(value, rule.classes):
        _check_other(function, rule, value)
    elif rule.least is not None and isinstance(value, _NUMBERS) and not value >= rule.least:
        raise _too_small(function, rule, value)
    elif rule.items and isinstance(value, abc.Sequence):
        for item in value:
            if not isinstance(item, rule.items):
                raise TypeError(
                    f"{function}: {rule.name} must be {rule.wanted}, but holds {_described(item)}"
                )


def _wrong_shape(
    function: str, rule: _Rule, given: list[tuple[_Rule, Any]], axis: str | int = 0
) -> Exception:
    tensor = next(value for each, value in given if each is rule)
    message = f"{function}: {rule.name} must be {rule.shape}, not {_shape_of(tensor)}"
    if isinstance(axis, str):
        source, other = next(each for each in given if axis in each[0].axes and isinstance(each[1], Tensor))
        message += f", where {axis} is {other.shape[source.axes.index(axis)]} in {source.name}"
    return ValueError(message)


def _check_tensors(function: str, given: list[tuple[_Rule, Any]]) -> None:
    lengths: dict[str | int, int] = {}
    first, device = "", None
    for rule, tensor in given:
        if not rule.axes or not isinstance(tensor, Tensor):
            continue
        shape = tensor.shape[-len(rule.axes) :] if "..." in rule.shape else tensor.shape
        if len(shape) != len(rule.axes):
            raise _wrong_shape(function, rule, given)
        for place, axis in enumerate(rule.axes):
            length = shape[place]
            if length != (axis if type(axis) is int else lengths.setdefault(axis, length)):
                raise _wrong_shape(function, rule, given, axis)
        dtype = tensor.dtype
        if rule.kind and (dtype.is_floating_point != (rule.kind == "float") or dtype is torch.bool):
            raise TypeError(f"{function}: {rule.name} must hold {rule.kind}s, not {_dtype_of(tensor)}")
        if rule.kind == "float" and device is None:
            first, device = rule.name, tensor.device
        elif rule.kind == "float" and tensor.device != device:
            raise ValueError(f"{function}: {rule.name} is on {tensor.device}, but {first} is on {device}")


def checked(function: Function) -> Function:
    """The decorator. While a model is traced, shapes are left to the ops, since they may be symbolic."""
    name = function.__qualname__.removesuffix(".__init__").removesuffix(".forward")
    parameters = inspect.signature(function).parameters.values()
    rules = {
        each.name: _Rule(each.name, classes=(object,)) if each.name == "self" else _rule(each)
        for each in parameters
    }
    positional = tuple(rules.values())
    has_shapes = any(rule.axes for rule in positional)

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        given = list(zip(positional, args, strict=False))
        if kwargs:
            given += [(rules[key], value) for key, value in kwargs.items() if key in rules]
        for rule, value in given:
            _check_value(name, rule, value)
        if has_shapes and not torch.compiler.is_compiling() and not torch._C._is_tracing():
            _check_tensors(name, given)
        return function(*args, **kwargs)

    # torch.compile limits the number of graphs for each code object, so each function gets its own.
    wrapper.__code__ = wrapper.__code__.replace(co_name=function.__name__)
    return cast(Function, functools.wraps(function)(wrapper))


def require(condition: Tensor, message: str) -> None:
    """Checks a tensor's values without synchronising: on a GPU, a failure is a device-side assertion."""
    if not condition.is_cpu or torch.compiler.is_compiling():
        torch._assert_async(condition.all(), message)
    elif not condition.all():
        raise ValueError(message)
