"""Matches a function's arguments to an op's ports and parameters, as a torch op's are matched.

An argument gets the port or parameter of its name; otherwise its default, or the next that is left of its
kind.
"""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from .errors import WorkerError

_Parameter = inspect.Parameter
_SCALARS: dict[str, type] = {"int": int, "float": float, "bool": bool, "str": str}


def signature_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    if isinstance(function, torch.nn.Module):
        function = getattr(function, "_orig_mod", function).forward
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # an extension's function does not say
        return [_Parameter("inputs", _Parameter.VAR_POSITIONAL)]


def _annotated(argument: inspect.Parameter) -> type | None:
    words = (
        re.findall(r"\w+", str(argument.annotation)) if argument.annotation is not _Parameter.empty else []
    )
    return (
        torch.Tensor
        if "Tensor" in words
        else next((_SCALARS[word] for word in words if word in _SCALARS), None)
    )


@dataclass
class _Slot:
    argument: inspect.Parameter
    name: str | None  #: of its port or parameter; None if it keeps its default
    is_port: bool


class Arguments:
    def __init__(
        self, function: Callable[..., Any], spec: dict[str, Any], where: str, with_ports: bool = True
    ) -> None:
        self._ports = {port["name"]: port for port in spec["inputs"]} if with_ports else {}
        self._params = {param["name"]: param for param in spec["params"]}
        signature = signature_of(function)
        names = {argument.name for argument in signature}
        ports = [name for name in self._ports if name not in names]
        params = [name for name in self._params if name not in names]
        self._slots: list[_Slot] = []
        for argument in signature:
            required = [name for name in ports if not self._ports[name]["optional"]]
            kind = _annotated(argument)
            is_port = kind is torch.Tensor or (kind is None and bool(required))
            left = ports if is_port else params
            if argument.kind is _Parameter.VAR_POSITIONAL:
                self._slots += [_Slot(argument, name, True) for name in required]
            elif argument.kind is _Parameter.VAR_KEYWORD:
                continue
            elif argument.name in self._ports and (
                kind in (None, torch.Tensor) or argument.name not in self._params
            ):
                self._slots.append(_Slot(argument, argument.name, True))
            elif argument.name in self._params:
                self._slots.append(_Slot(argument, argument.name, False))
            elif argument.default is not _Parameter.empty:
                self._slots.append(_Slot(argument, None, False))
            elif left:
                self._slots.append(_Slot(argument, left.pop(0), is_port))
            else:
                raise WorkerError(
                    "input",
                    f"{where} takes '{argument.name}', for which {spec['name']} has no port or parameter",
                )

    def unused_params(self) -> list[str]:
        return [
            name
            for name in self._params
            if name not in {slot.name for slot in self._slots if not slot.is_port}
        ]

    def _param(self, slot: _Slot, value: int | float) -> Any:
        kind = _annotated(slot.argument)
        if (
            choices := self._params[slot.name]["choices"]
            if self._params[slot.name]["type"] == "choice"
            else None
        ) and kind in (None, str):
            return choices[value]
        return kind(value) if kind in (float, bool) else value

    def given(
        self, inputs: Sequence[torch.Tensor | None], params: Mapping[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        tensors = dict(zip(self._ports, inputs, strict=False))
        taken = {slot.name for slot in self._slots if slot.is_port}
        for name, tensor in tensors.items():
            if tensor is not None and self._ports[name]["optional"] and name not in taken:
                raise WorkerError("unsupported", f"it takes no '{name}'")
        positional, keywords = [], {}
        for slot in self._slots:
            if slot.name is None:
                value = slot.argument.default
            else:
                value = tensors[slot.name] if slot.is_port else self._param(slot, params[slot.name])
            if slot.argument.kind is _Parameter.KEYWORD_ONLY:
                keywords[slot.argument.name] = value
            else:
                positional.append(value)
        return positional, keywords
