"""Corrects three faults of Triton's interpreter (TRITON_INTERPRET=1), each of which fails a right kernel."""

import contextlib
from typing import Any

import numpy
import torch


def correct() -> None:
    """A Triton whose internals differ is left as it is."""
    with contextlib.suppress(ImportError, AttributeError):
        from triton.runtime import autotuner, interpreter

        # It would ask the GPU's driver for a timer. With equal times, it takes the first configuration.
        autotuner.Autotuner._bench = lambda *args, **kwargs: [0.0, 0.0, 0.0]
        _allow_loop_bounds(interpreter)
        _round_bfloat16_to_nearest(interpreter)


# Its scalars are arrays of one element, which NumPy no longer converts to the int that range() needs.
def _allow_loop_bounds(interpreter: Any) -> None:
    usual = interpreter._patch_lang_tensor
    set_attribute = interpreter._LangPatchScope.set_attr

    def patch(tensor: Any, scope: Any) -> None:
        usual(tensor, scope)
        set_attribute(scope, tensor, "__index__", lambda self: int(self.handle.data.item()))

    interpreter._patch_lang_tensor = patch


# It truncates, where a GPU rounds to the nearest even.
def _round_bfloat16_to_nearest(interpreter: Any) -> None:
    usual = interpreter._convert_float

    def convert(values: Any, source: Any, target: Any, rounding: Any) -> Any:
        if rounding is not None or not (source.is_fp32() and target.is_bf16()):
            return usual(values, source, target, rounding)
        return torch.from_numpy(numpy.array(values)).bfloat16().view(torch.uint16).numpy()

    interpreter._convert_float = convert
