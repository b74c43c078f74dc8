"""Saves a live model's op inputs for the workbench."""

import math
import os
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

from ._arguments import checked
from ._formulas import WITHOUT_EXTRA_INPUT
from ._library import named_arguments
from ._specs import GRADIENT, SPECS


@dataclass(frozen=True)
class Captured:
    op: str
    path: Path

    @property
    def command(self) -> str:
        return shlex.join(["kernelscope", "run", self.op, "--input", str(self.path)])


def _as_array(value: Tensor | str | float) -> Tensor:
    if isinstance(value, Tensor):
        dtype = torch.float32 if value.is_floating_point() else value.dtype
        return value.detach().to("cpu", dtype, memory_format=torch.contiguous_format, copy=True)
    if isinstance(value, str):
        return torch.tensor(list(value.encode()), dtype=torch.uint8)
    return torch.tensor([value], dtype=torch.float32 if isinstance(value, float) else torch.int64)


def _arrays_of(op: str, arguments: dict[str, Any]) -> dict[str, Tensor]:
    for value in list(arguments.values()):
        if isinstance(value, Tensor) and value.dtype in (torch.float16, torch.bfloat16):
            arguments["precision"] = str(value.dtype).removeprefix("torch.")
    for name, rewrite in WITHOUT_EXTRA_INPUT.items():
        if (extra := arguments.pop(name, None)) is not None:
            rewrite(arguments, extra)
    # The workbench takes the forward op's sizes as parameters, which a backward op reads from its gradient.
    if (forward := SPECS[op].backward_of) is not None and GRADIENT in arguments:
        lengths = dict(zip(SPECS[op].inputs[0].axes, arguments[GRADIENT].shape, strict=False))
        for name, axis in SPECS[forward].size_arguments.items():
            if axis in lengths:
                arguments.setdefault(name, lengths[axis])
    return {name: _as_array(value) for name, value in arguments.items() if value is not None}


def _workbench_op(op: str, arguments: dict[str, Any]) -> str:
    if op == "packed_edges":
        return "knn" if arguments["radius"] < 0 else "ball_query"
    return op.removeprefix("packed_")


def _numbers_its_clouds(arguments: dict[str, Any]) -> bool:
    """False if a batch value is out of range, since that call is refused or repeated with more clouds."""
    batches = [arguments.get(name) for name in ("batch", "query_batch")]
    return all(each is None or bool(((each >= 0) & (each < arguments["clouds"])).all()) for each in batches)


def _with_ends(op: str, packed: dict[str, Any]) -> dict[str, Any]:
    """A packed launcher's arguments as those of `op`, with the clouds' ends, as the workbench reads them."""
    sizes = {}
    for name, rows, prefix in (("offset", "points", ""), ("new_offset", "queries", "query_")):
        if (offsets := packed.get(f"{prefix}offsets")) is not None:
            sizes[name] = offsets.diff()
        elif (batch := packed.get(f"{prefix}batch")) is not None:
            sizes[name] = batch.bincount(minlength=packed["clouds"])
        elif rows in packed:
            sizes[name] = torch.tensor([len(packed[rows])])
    used = torch.stack([each.cpu() for each in sizes.values()]).any(dim=0)
    kept = [
        "points",
        "queries",
        "neighbours",
        "padding",
        "index_type",
        *(["radius"] if op == "ball_query" else []),
    ]
    arguments = {name: packed[name] for name in kept if name in packed}
    if op == "fps":
        longest = int(sizes["offset"].max())
        counts = packed["counts"]
        most = math.ceil(packed["ratio"] * longest) if counts is None else int(counts.max())
        arguments["samples"] = min(most or packed["samples"] // packed["clouds"], longest)
        arguments["start"] = min(packed["start"], longest - 1)
    return arguments | {name: each.cpu()[used].cumsum(0) for name, each in sizes.items()}


class Capture(TorchDispatchMode):
    """What `capture` returns. `files` lists what it has saved."""

    def __init__(self, folder: Path, ops: set[str], calls: int) -> None:
        super().__init__()
        self.files: list[Captured] = []
        self._folder = folder
        self._left = Counter(dict.fromkeys(ops, calls))

    def __torch_dispatch__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        # Before the call, so that the inputs of one that fails are kept.
        if func.namespace == "kernelscope":
            called, arguments = func.overloadpacket.__name__, named_arguments(func, args, kwargs or {})
            op = _workbench_op(called, arguments)
            if self._left[op] > 0 and _numbers_its_clouds(arguments):
                self._left[op] -= 1
                self._save(op, _arrays_of(op, arguments if op == called else _with_ends(op, arguments)))
        return func(*args, **(kwargs or {}))

    def _save(self, op: str, arrays: dict[str, Tensor]) -> None:
        from safetensors.torch import save

        data = save(arrays, metadata={"layout": "channels-last"})
        number = 0
        while True:
            path = self._folder / f"{op}-{number}.safetensors"
            try:
                with path.open("xb") as file:
                    file.write(data)
            except FileExistsError:
                number += 1
            else:
                self.files.append(Captured(op, path))
                return


@checked
def capture(
    folder: str | os.PathLike[str], ops: str | Iterable[str] | None = None, calls: int = 8
) -> Capture:
    """A context in which the first `calls` of each of `ops` are saved, as `folder/OP-N.safetensors`.

    By default that is every op, backward passes too. No file is overwritten.
    """
    known = [name for name, spec in SPECS.items() if not spec.is_packed]
    chosen = set(known if ops is None else [ops] if isinstance(ops, str) else ops)
    if unknown := sorted(chosen.difference(known)):
        raise ValueError(f"capture: there is no op '{unknown[0]}'; there are {', '.join(known)}")
    path = Path(folder).absolute()
    path.mkdir(parents=True, exist_ok=True)
    return Capture(path, chosen, calls)
