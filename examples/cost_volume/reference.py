"""The cost volume of block matching. The window takes no pixels from outside the left image, and the right
image is black to the left of its edge."""

import torch
import torch.nn.functional as F


def reference(left: torch.Tensor, right: torch.Tensor, disparities: int, radius: int) -> torch.Tensor:
    shifted = F.pad(right, (disparities - 1, 0)).unfold(1, left.shape[1], 1).flip(1).transpose(0, 1)
    differences = F.pad((left - shifted).abs(), (radius,) * 4)
    return F.avg_pool2d(differences, 2 * radius + 1, stride=1, divisor_override=1)
