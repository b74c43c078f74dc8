"""Runs a file of the user's as a module, with other values for its module-level constants."""

import ast
import contextlib
import copy
import importlib
import importlib.util
import itertools
import linecache
import os
import random
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy
import torch

from .errors import WorkerError, is_users

_ARITHMETIC = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)
_numbers = itertools.count()


def seed(value: int) -> None:
    torch.manual_seed(value)
    random.seed(value)
    numpy.random.seed(value)


def is_run_by_source(module_name: str) -> bool:
    return re.fullmatch(r"user_\w*_\d+", module_name) is not None


def _is_arithmetic(value: ast.expr) -> bool:
    return all(isinstance(node, _ARITHMETIC) for node in ast.walk(value))


def _literals(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(value, ast.Call) and ast.unparse(value.func).endswith("constexpr") and len(value.args) == 1:
        value = value.args[0]
    if isinstance(value, ast.Tuple | ast.List):
        names = target.elts if isinstance(target, ast.Tuple | ast.List) else None
        if isinstance(target, ast.Name):
            names = [ast.Name(f"{target.id}_{i}") for i in range(len(value.elts))]
        for name, element in zip(names or [], value.elts, strict=False):
            yield from _literals(name, element)
    elif isinstance(target, ast.Name) and _is_arithmetic(value):
        yield target.id, value


def _parse(text: str, path: str) -> ast.Module:
    """`height = width = 32` becomes two assignments, so that each can be set."""
    tree = ast.parse(text, path)
    for at, statement in reversed(list(enumerate(tree.body))):
        if isinstance(statement, ast.Assign) and _is_arithmetic(statement.value):
            tree.body[at : at + 1] = [
                ast.copy_location(ast.Assign([target], copy.deepcopy(statement.value)), statement)
                for target in statement.targets
            ]
    return tree


def _constant_nodes(tree: ast.Module) -> dict[str, ast.expr]:
    """`shape = (3, 4)` gives shape_0 and shape_1."""
    nodes: dict[str, ast.expr] = {}
    for statement in tree.body:
        if isinstance(statement, ast.Assign):
            nodes.update(_literals(statement.targets[0], statement.value))
        elif isinstance(statement, ast.AnnAssign) and statement.value is not None:
            nodes.update(_literals(statement.target, statement.value))
    return {name: node for name, node in nodes.items() if not name.startswith("_")}


class _Replacer(ast.NodeTransformer):
    def __init__(self, values: dict[ast.expr, Any]) -> None:
        self.values = values

    def visit(self, node: Any) -> Any:
        if node in self.values:
            return ast.copy_location(ast.Constant(self.values[node]), node)
        return self.generic_visit(node)


class Source:
    """The text is that of `snapshot`, so a save during the run changes nothing."""

    #: The modules that the files so far have imported from their own folders.
    _neighbours: set[str] = set()

    def __init__(self, path: str, snapshot: str, function: str, constants: dict[str, str]) -> None:
        self.path, self.function = path, function
        self.text = importlib.util.decode_source(Path(snapshot).read_bytes())
        # Triton and tracebacks read the text from here. With no time of modification, it is never read again.
        linecache.cache[path] = (len(self.text), None, self.text.splitlines(keepends=True), path)
        self.tree = _parse(self.text, path)
        self.defaults: dict[str, Any] = {
            name: eval(compile(ast.Expression(node), path, "eval"))
            for name, node in _constant_nodes(self.tree).items()
        }
        self.chosen = {name: self._parsed(name, text) for name, text in constants.items()}
        # Another folder may have a module of the same name, or this one may have been saved since.
        while Source._neighbours:
            sys.modules.pop(Source._neighbours.pop(), None)
        importlib.invalidate_caches()

    def _parsed(self, name: str, text: str) -> Any:
        if name not in self.defaults:
            raise WorkerError("input", f"{name} is not a module-level constant of {self.path}")
        kind = type(self.defaults[name])
        with contextlib.suppress(ValueError, SyntaxError):
            value = ast.literal_eval(text)
            if type(value) is kind or (type(value) is int and kind in (float, bool)):
                return kind(value)
        if kind is str:
            return text
        raise WorkerError(
            "input", f"{name} in {self.path} takes a value of the type {kind.__name__}, not '{text}'"
        )

    def run(self, values: Mapping[str, Any] | None = None) -> ModuleType:
        tree = _parse(self.text, self.path)
        nodes = _constant_nodes(tree)
        replaced = {nodes[name]: value for name, value in {**self.chosen, **(values or {})}.items()}
        code = compile(_Replacer(replaced).visit(tree), self.path, "exec", dont_inherit=True)
        module = ModuleType(re.sub(r"\W", "_", f"user_{Path(self.path).stem}_{next(_numbers)}"))
        module.__file__ = self.path
        sys.modules[module.__name__] = module
        seed(0)
        with self._importing():
            exec(code, module.__dict__)
        return module

    @contextlib.contextmanager
    def _importing(self) -> Iterator[None]:
        folder = os.path.dirname(self.path)
        known = set(sys.modules)
        sys.path.insert(0, folder)
        try:
            yield
        finally:
            # It stays for the imports inside functions, but where it hides no module that PyTorch imports
            # later.
            sys.path[:] = [place for place in sys.path if place != folder] + [folder]
            for name in set(sys.modules) - known:
                file = getattr(sys.modules[name], "__dict__", {}).get("__file__") or ""
                if file.startswith(folder + os.sep) and is_users(file):
                    Source._neighbours.add(name)

    def mentions_gpu(self) -> bool:
        return (
            re.search(r"^\s*(import|from)\s+(triton|cupy)\b|cuda_sources", self.text, re.MULTILINE)
            is not None
        )
