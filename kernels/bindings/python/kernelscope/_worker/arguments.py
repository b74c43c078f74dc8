"""Matches a function's arguments to an op's ports and parameters.

An argument gets the port or parameter of its name or alias; otherwise its default, or the next that is left
of its kind.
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


def _may_be_tensor(argument: inspect.Parameter) -> bool:
    return _annotated(argument) in (None, torch.Tensor)


@dataclass(eq=False)
class _Slot:
    argument: inspect.Parameter
    name: str | None  #: of its port or parameter; None if it has none yet, or keeps its default
    is_port: bool

    def is_open(self) -> bool:
        return self.name is None and self.argument.default is _Parameter.empty


class Arguments:
    def __init__(
        self, function: Callable[..., Any], spec: dict[str, Any], where: str, with_ports: bool = True
    ) -> None:
        self._ports = {port["name"]: port for port in spec["inputs"]} if with_ports else {}
        self._params = {param["name"]: param for param in spec["params"]}
        self._slots = [
            _Slot(argument, None, False)
            for argument in signature_of(function)
            if argument.kind is not _Parameter.VAR_KEYWORD
        ]
        self._match_names(lambda entry: [entry["name"]])
        self._match_names(lambda entry: entry.get("aliases", []))
        unnamed = [slot for slot in self._slots if slot.is_open()]
        self._match_ports_by_position()
        outputs = {"out", "output", *(port["name"] for port in spec["outputs"])}
        for slot in self._slots:
            if slot.is_open() and slot.argument.name in outputs:
                raise WorkerError(
                    "input",
                    f"{where} takes '{slot.argument.name}', but must allocate its outputs and return them",
                )
        self._match_params_by_position()
        if left := next((slot for slot in self._slots if slot.is_open()), None):
            raise WorkerError(
                "input",
                f"{where} takes '{left.argument.name}', for which {spec['name']} has no port or parameter. "
                f"It can take {', '.join(self._ports | self._params) or 'nothing'}",
            )
        #: Tells the user of the matches that rest on position alone; blank if there are none.
        self.by_position = ", ".join(f"{slot.name} as {slot.argument.name}" for slot in unnamed if slot.name)

    def _left(self, is_port: bool) -> list[dict[str, Any]]:
        taken = {slot.name for slot in self._slots if slot.is_port == is_port}
        return [
            entry for name, entry in (self._ports if is_port else self._params).items() if name not in taken
        ]

    def _match_names(self, names_of: Callable[[dict[str, Any]], list[str]]) -> None:
        for slot in self._slots:
            if slot.name is not None or slot.argument.kind is _Parameter.VAR_POSITIONAL:
                continue
            is_scalar = not _may_be_tensor(slot.argument)
            for is_port in (not is_scalar, is_scalar):
                for entry in self._left(is_port):
                    if slot.name is None and slot.argument.name in names_of(entry):
                        slot.name, slot.is_port = entry["name"], is_port

    def _match_ports_by_position(self) -> None:
        for slot in [slot for slot in self._slots if slot.is_open()]:
            left = self._left(is_port=True)
            required = [port for port in left if not port["optional"]]
            if slot.argument.kind is _Parameter.VAR_POSITIONAL:
                at = self._slots.index(slot)
                self._slots[at : at + 1] = [_Slot(slot.argument, port["name"], True) for port in required]
            elif required and _may_be_tensor(slot.argument):
                # An optional port before a required one is passed over if the arguments are too few for it.
                rest = [each for each in self._slots if each.is_open() and _may_be_tensor(each.argument)]
                fits = len(rest) > left.index(required[-1])
                slot.name, slot.is_port = (left if fits else required)[0]["name"], True
            elif _annotated(slot.argument) is torch.Tensor:
                slot.name, slot.is_port = left[0]["name"] if left else None, True

    def _match_params_by_position(self) -> None:
        slots = [slot for slot in self._slots if slot.is_open() and not slot.is_port]
        params = self._left(is_port=False)
        # The inputs show their own sizes, so a function seldom asks for those.
        others = [param for param in params if param["role"] != "input"]
        for slot, param in zip(slots, others if len(slots) <= len(others) else params, strict=False):
            slot.name = param["name"]

    def unused_params(self) -> list[str]:
        return [param["name"] for param in self._left(is_port=False)]

    def _param(self, slot: _Slot, value: int | float) -> Any:
        kind = _annotated(slot.argument)
        param = self._params[slot.name]
        if param["type"] == "choice" and kind in (None, str):
            return param["choices"][value]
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
