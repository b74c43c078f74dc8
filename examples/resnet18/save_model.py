"""Writes reference.pt beside this file: a ResNet-18 with seeded random weights. It needs PyTorch alone.

The spec's tolerance is wide because cuDNN convolves in TF32 by default, which is about 1e-3 from float64.
"""

from pathlib import Path

import torch
from torch import nn


def convolution(before: int, after: int, size: int, stride: int) -> list[nn.Module]:
    return [nn.Conv2d(before, after, size, stride, size // 2, bias=False), nn.BatchNorm2d(after)]


class Block(nn.Module):
    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        stride = after // before
        self.body = nn.Sequential(
            *convolution(before, after, 3, stride), nn.ReLU(), *convolution(after, after, 3, 1)
        )
        self.shortcut = nn.Sequential(*convolution(before, after, 1, stride)) if stride > 1 else nn.Identity()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(self.body(x) + self.shortcut(x))


def main() -> None:
    torch.manual_seed(1)
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    model = nn.Sequential(
        *convolution(3, 64, 7, 2),
        nn.ReLU(),
        nn.MaxPool2d(3, 2, 1),
        *(Block(widths[i], widths[i + 1]) for i in range(8)),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(512, 1000),
    )
    torch.jit.script(model.eval()).save(str(Path(__file__).with_name("reference.pt")))


if __name__ == "__main__":
    main()
