"""KernelScope's kernels for PyTorch. Importing it registers `torch.ops.kernelscope`."""

from . import _autocast, _gradients, _layer, _shapes  # noqa: F401  (each registers its part of the ops)
from ._capture import capture
from ._library import __version__, cmake_prefix_path, has_cuda
from ._ops import (
    ball_query,
    bev_cells,
    bev_pool,
    bias_act,
    correlation,
    downsample,
    fps,
    group_points,
    knn,
    ms_deform_attn,
    set_abstraction,
    three_interpolate,
)

__all__ = [
    "__version__",
    "ball_query",
    "bev_cells",
    "bev_pool",
    "bias_act",
    "capture",
    "cmake_prefix_path",
    "correlation",
    "downsample",
    "fps",
    "group_points",
    "has_cuda",
    "knn",
    "ms_deform_attn",
    "set_abstraction",
    "three_interpolate",
]
