"""Tensors cross to the worker and back as addresses."""

import ctypes
import math
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import torch

from .errors import WorkerError

#: The dtypes that the worker's arrays have.
DTYPES = ("uint8", "uint16", "int32", "int64", "float32", "float64", "float16", "bfloat16")


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def from_worker(view: dict[str, Any] | None) -> torch.Tensor | None:
    """A tensor over the worker's own memory; None for an absent port."""
    if view is None:
        return None
    dtype = getattr(torch, view["dtype"])
    size = math.prod(view["shape"]) * dtype.itemsize
    device = torch.device("cpu") if view["gpu"] is None else torch.device("cuda", view["gpu"])
    if size == 0:
        return torch.empty(view["shape"], dtype=dtype, device=device)
    if view["gpu"] is None:
        memory = torch.frombuffer((ctypes.c_char * size).from_address(view["address"]), dtype=torch.uint8)
    else:
        interface = {"shape": (size,), "typestr": "|u1", "data": (view["address"], False), "version": 2}
        memory = torch.as_tensor(SimpleNamespace(__cuda_array_interface__=interface), device=device)
    return torch.empty(0, dtype=dtype, device=device).set_(memory.untyped_storage(), 0, view["shape"])


def to_worker(tensor: torch.Tensor) -> dict[str, Any]:
    """Of a compact tensor, which the caller must keep alive."""
    return {
        "address": tensor.data_ptr(),
        "dtype": name_of(tensor.dtype),
        "shape": list(tensor.shape),
        "gpu": tensor.device.index if tensor.is_cuda else None,
    }


def compact(tensor: torch.Tensor) -> torch.Tensor:
    """The same values, contiguous and in a dtype of the worker's."""
    if tensor.is_complex():
        tensor = torch.view_as_real(tensor.resolve_conj())
    if name_of(tensor.dtype) not in DTYPES:
        tensor = tensor.to(torch.float16 if tensor.is_floating_point() else torch.int64)
    return tensor.detach().resolve_neg().contiguous()


def flatten(result: Any, keys: Sequence[Any] = ()) -> list[torch.Tensor]:
    """The tensors that a call has returned, in the order of `keys` if they are in a dict with those keys.
    This is timed, so that nothing can put its work off until later."""
    if type(result) is torch.Tensor or type(result) is torch.nn.Parameter:
        return [result]
    if result is None:
        return []
    if isinstance(result, torch.Tensor):
        raise WorkerError(
            "lazy output",
            f"it returns a {type(result).__name__}, which is a subclass of torch.Tensor and could do its "
            "work after the timer has stopped; return a plain tensor",
        )
    if isinstance(result, Mapping) and keys and all(key in keys for key in result):
        result = [result[key] for key in keys if key in result]
    if isinstance(result, tuple | list | Mapping):
        return [
            tensor
            for each in (result.values() if isinstance(result, Mapping) else result)
            for tensor in flatten(each)
        ]
    if (
        isinstance(result, bool | int | float)
        or getattr(result, "ndim", None) == 0
        and not hasattr(result, "__dlpack__")
    ):
        return [torch.as_tensor(result, device="cpu")]
    if hasattr(result, "__dlpack__"):
        return [torch.from_dlpack(result)]
    raise WorkerError("error", f"it returns a {type(result).__name__}, and must return tensors")
