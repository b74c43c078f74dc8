"""RMS normalisation with a learned scale, as a problem file in KernelBench's convention."""

import torch

rows = 8192
width = 4096


class Model(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale = torch.nn.Parameter(torch.rand(width) + 0.5)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x * torch.rsqrt(x.square().mean(dim=1, keepdim=True) + 1e-6) * self.scale


def get_inputs() -> list[torch.Tensor]:
    return [torch.rand(rows, width)]


def get_init_inputs() -> list[int]:
    return [width]
