"""Which of a file's functions is the kernel or the reference."""

import ast
import inspect
from types import ModuleType
from typing import Any

import torch

from .errors import WorkerError
from .source import Source


def is_module_class(value: Any) -> bool:
    return inspect.isclass(value) and issubclass(value, torch.nn.Module)


def _can_be_called(value: Any) -> bool:
    if inspect.isclass(value):
        return is_module_class(value)
    return callable(value) and type(value).__module__.split(".")[0] not in (
        "triton",
        "cupy",
        "typing",
        "numba",
    )


def _definitions(source: Source, module: ModuleType) -> dict[str, ast.stmt]:
    """The file's own functions and modules, in its order."""
    found: dict[str, ast.stmt] = {}
    for statement in source.tree.body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            found[statement.name] = statement
        elif isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            found[statement.targets[0].id] = statement
    return {
        name: statement for name, statement in found.items() if _can_be_called(getattr(module, name, None))
    }


def named(source: Source, module: ModuleType) -> Any:
    """The NAME of FILE:NAME."""
    value = getattr(module, source.function, None)
    if not _can_be_called(value):
        choices = ", ".join(_definitions(source, module)) or "none"
        raise WorkerError(
            "input", f"{source.path} has no function '{source.function}' that can be called; it has {choices}"
        )
    return value


def only_function(source: Source, module: ModuleType, wanted: str) -> Any:
    """Helpers do not count: those that another function uses, and those that begin with an underscore."""
    definitions = {
        name: each
        for name, each in _definitions(source, module).items()
        if _takes_arguments(getattr(module, name))
    }
    used = {
        node.id
        for name, statement in definitions.items()
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and node.id != name
    }
    names = [name for name in definitions if name not in used and not name.startswith("_")]
    if len(names) == 1:
        return getattr(module, names[0])
    if not names:
        raise WorkerError(
            "input", f"{source.path} offers no kernel: it needs {wanted}, which returns the outputs"
        )
    raise WorkerError(
        "input",
        f"{source.path} has the functions {', '.join(names)}, and it is not clear which is the kernel; "
        f"define {wanted}, or name one as {source.path}:{names[0]}",
    )


def _takes_arguments(value: Any) -> bool:
    return not inspect.isfunction(value) or bool(inspect.signature(value).parameters)


def reference(source: Source, module: ModuleType) -> Any:
    """The one named `reference`, or else the last."""
    if _can_be_called(getattr(module, "reference", None)):
        return module.reference
    names = [name for name in _definitions(source, module) if _takes_arguments(getattr(module, name))]
    if not names:
        raise WorkerError("input", f"{source.path} defines no function")
    return getattr(module, names[-1])
