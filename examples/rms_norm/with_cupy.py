"""The CUDA kernel of row.cuh, compiled and launched by CuPy."""

from pathlib import Path

import cupy
import torch

THREADS = 512
kernel = cupy.RawKernel(Path(__file__).with_name("row.cuh").read_text(), "rms_norm_rows")


class ModelNew(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.scale = torch.nn.Parameter(torch.empty(width))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = torch.empty_like(x)
        arguments = (x.data_ptr(), self.scale.data_ptr(), y.data_ptr(), cupy.int32(x.shape[1]))
        # On PyTorch's stream, the launch can also be captured in a graph.
        with cupy.cuda.ExternalStream(torch.cuda.current_stream().cuda_stream):
            kernel((x.shape[0],), (THREADS,), arguments)
        return y
