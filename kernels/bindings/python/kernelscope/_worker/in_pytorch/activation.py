"""The bias and the activation."""

import torch
from torch import Tensor

from ..._formulas import DECOMPOSITIONS

__all__ = ["bias_act", "bias_act_backward"]

bias_act = DECOMPOSITIONS["bias_act"]


def bias_act_backward(gradient: Tensor, x: Tensor, bias: Tensor, activation: str) -> tuple[Tensor, Tensor]:
    if activation == "silu":
        of_x = torch.ops.aten.silu_backward(gradient, x + bias)
    elif activation == "mish":
        of_x = torch.ops.aten.mish_backward(gradient, x + bias)
    else:
        approximation = "tanh" if activation == "gelu_tanh" else "none"
        of_x = torch.ops.aten.gelu_backward(gradient, x + bias, approximate=approximation)
    return of_x, of_x.sum((0, 1))
