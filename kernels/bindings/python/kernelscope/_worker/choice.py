"""Which of a file's functions is the kernel or the reference."""

import ast
import inspect
import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import torch

from .errors import WorkerError
from .source import Source

_IS_TEST = re.compile(r"main|(test|bench|benchmark)(_\w*)?")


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


def _at_module_level(node: ast.AST) -> Iterator[ast.stmt]:
    """It includes the statements inside an `if`, a `try` or a `with`."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        if isinstance(child, ast.If | ast.Try | ast.ExceptHandler | ast.With):
            yield from _at_module_level(child)


def _definitions(source: Source, module: ModuleType) -> dict[str, ast.stmt]:
    """The file's own functions and modules, in its order."""
    found: dict[str, ast.stmt] = {}
    for statement in _at_module_level(source.tree):
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            found[statement.name] = statement
        elif isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            found[statement.targets[0].id] = statement
        elif isinstance(statement, ast.AnnAssign) and isinstance(statement.target, ast.Name):
            found[statement.target.id] = statement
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


def _candidates(source: Source, module: ModuleType) -> list[str]:
    """Helpers do not count: those that another function uses, and those that begin with an underscore. Nor do
    the file's own tests and benchmarks."""
    definitions = {
        name: each
        for name, each in _definitions(source, module).items()
        if _takes_arguments(getattr(module, name)) and not _IS_TEST.fullmatch(name)
    }
    used = {
        node.id
        for name, statement in definitions.items()
        for node in ast.walk(statement)
        if isinstance(node, ast.Name) and node.id != name
    }
    return [name for name in definitions if name not in used and not name.startswith("_")]


def kernel_for(source: Source, module: ModuleType, op: str, is_only_op: bool) -> Any:
    """None if the file is for another of the ops."""
    if source.function:
        return named(source, module) if is_only_op or source.function == op else None
    if op in _definitions(source, module):
        return getattr(module, op)
    # A file may import a function of the op's name to call it, or to compare with it. To take that one would
    # pass a kernel that has never run.
    is_used = any(isinstance(node, ast.Name) and node.id == op for node in ast.walk(source.tree))
    names = _candidates(source, module)
    is_imported = _can_be_called(getattr(module, op, None)) and not (is_used and names)
    if not is_only_op:
        return getattr(module, op) if is_imported else None
    return _only_one(source, module, names + [op] * is_imported, f"a function named {op}")


def solution(source: Source, module: ModuleType) -> Any:
    """Of a problem file."""
    if source.function:
        return named(source, module)
    if is_module_class(getattr(module, "ModelNew", None)):
        return module.ModelNew
    return _only_one(source, module, _candidates(source, module), "the class ModelNew")


def _only_one(source: Source, module: ModuleType, names: list[str], wanted: str) -> Any:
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
