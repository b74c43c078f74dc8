"""Step 1: the op in plain PyTorch."""

import torch


def reference(gate: torch.Tensor, value: torch.Tensor, beta: float) -> torch.Tensor:
    return torch.nn.functional.silu(beta * gate) * value
