"""Varies the values of an input, since `torch.rand` alone hides a missing ReLU, or a maximum that starts
at 0."""

import torch

#: exp overflows float32 from 89 on.
_LARGE = 120


def varied(tensor: torch.Tensor, values: str) -> torch.Tensor:
    """`values` is "given", "signed" or "large".

    Each new value is a function of the old one alone, and zero stays zero, so a triangular or symmetric
    matrix stays so. Whole numbers are labels or masks, and stay as they are.
    """
    tensor = tensor.detach()
    if (
        values == "given"
        or not tensor.is_floating_point()
        or tensor.numel() < 2
        or torch.equal(tensor, tensor.round())
    ):
        return tensor
    share = tensor.float() / tensor.float().nan_to_num(0, 0, 0).abs().max()
    if not (tensor.min() < 0 < tensor.max()):
        tensor = torch.where((share * 4093).floor() % 2 == 1, -tensor, tensor)
    return tensor if values == "signed" else (tensor.sign() * share.abs() * _LARGE).to(tensor.dtype)
