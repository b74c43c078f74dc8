"""The CUDA kernel of row.cuh, as an extension that PyTorch builds when this file is imported."""

from pathlib import Path

import torch
from torch.utils.cpp_extension import load_inline

LAUNCHER = """
#include <c10/cuda/CUDAStream.h>

at::Tensor rms_norm(at::Tensor x, at::Tensor scale) {
  at::Tensor y = at::empty_like(x);
  rms_norm_rows<<<x.size(0), 512, 0, c10::cuda::getCurrentCUDAStream()>>>(
      x.data_ptr<float>(), scale.data_ptr<float>(), y.data_ptr<float>(), x.size(1));
  return y;
}
"""
extension = load_inline(
    "rms_norm_rows",
    cpp_sources="at::Tensor rms_norm(at::Tensor x, at::Tensor scale);",
    cuda_sources=[Path(__file__).with_name("row.cuh").read_text(), LAUNCHER],
    functions=["rms_norm"],
    extra_cuda_cflags=["-lineinfo"],
)


class ModelNew(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale = torch.nn.Parameter(torch.empty(width))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return extension.rms_norm(x, self.scale)
