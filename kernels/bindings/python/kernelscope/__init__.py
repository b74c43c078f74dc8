"""KernelScope's kernels for PyTorch. Importing it registers `torch.ops.kernelscope`."""

from . import _autocast, _gradients, _layer, _shapes  # noqa: F401  (each registers its part of the ops)
from . import bevfusion as bevfusion
from . import deformable as deformable
from . import pointnet2 as pointnet2
from . import pytorch3d as pytorch3d
from . import raft_stereo as raft_stereo
from . import torch_cluster as torch_cluster
from ._capture import capture as capture
from ._check import check as check
from ._library import __version__ as __version__
from ._library import cmake_prefix_path as cmake_prefix_path
from ._library import has_cuda as has_cuda
from ._ops import *  # noqa: F403  (its __all__ lists the ops' functions)
from ._patch import Patch as Patch
from ._patch import patch as patch
from ._results import CheckError as CheckError
from ._results import CheckResults as CheckResults
