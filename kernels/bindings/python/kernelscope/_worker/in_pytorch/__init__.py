"""The built-in ops in PyTorch, in the fastest form that we know: the variants torch.eager and torch.compile.

Each function is named after its op, and its arguments after the op's ports and parameters. It is compiled
whole, unless it has a loop: it then takes `fuse`, and applies that to the loop's body.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch

from ..arguments import Arguments, signature_of
from ..errors import WorkerError
from ..variant import Binding, Call, Variant
from . import activation, attention, downsampling, features, pooling, search, stereo, voxels

_MODULES = (activation, attention, downsampling, features, pooling, search, stereo, voxels)
_MAX_PRODUCTS = 10**9


@functools.cache
def _compiled(function: Callable[..., Any]) -> Any:
    return torch.compile(function, dynamic=False, fullgraph=True)


def _require_fit(spec: dict[str, Any], binding: Binding) -> None:
    """These checks are made once, so that they are neither timed nor compiled."""
    for port, tensor in zip(spec["inputs"], binding.inputs, strict=True):
        if tensor is None:
            continue
        if port["name"].endswith("indices") and (tensor < 0).any():
            raise WorkerError("unsupported", "it takes no negative indices")
        if port["name"] == "left" and stereo.count_products(tensor, binding.params["groups"]) > _MAX_PRODUCTS:
            raise WorkerError("unsupported", "the products of all pairs in each row would take over 4 GB")


def _make_call(spec: dict[str, Any], fuse: search.Fuse, binding: Binding) -> Call:
    function = next((vars(each)[spec["name"]] for each in _MODULES if spec["name"] in each.__all__), None)
    if function is None:
        raise WorkerError("unsupported", "this op has not been written in PyTorch")
    _require_fit(spec, binding)
    has_loop = signature_of(function)[0].name == "fuse"
    if has_loop:
        function = functools.partial(function, fuse)
    args, _ = Arguments(function, spec, spec["name"]).given(binding.inputs, binding.params)
    return functools.partial(function if has_loop else fuse(function), *args)


def variants(spec: dict[str, Any]) -> dict[str, Variant]:
    fuses: dict[str, search.Fuse] = {"torch.eager": lambda function: function, "torch.compile": _compiled}
    return {name: Variant(functools.partial(_make_call, spec, fuse), {}) for name, fuse in fuses.items()}
