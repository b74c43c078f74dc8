"""Loads the compiled ops."""

from pathlib import Path
from typing import Any

import torch

from ._build import HAS_CUDA, LOCAL_VERSION, VERSION

__version__: str = VERSION + LOCAL_VERSION
#: Whether this build has the CUDA kernels.
has_cuda: bool = HAS_CUDA

ROOT = Path(__file__).parent
#: For `find_package(KernelScope)`.
cmake_prefix_path: str = str(ROOT)

if torch.__version__ < (2, 10):
    raise ImportError(f"kernelscope needs PyTorch 2.10 or later, not {torch.__version__}")
torch.ops.load_library(str(ROOT / "lib" / "libkernelscope_torch.so"))

ops: Any = torch.ops.kernelscope
#: Holds what Python registers.
library = torch.library.Library("kernelscope", "FRAGMENT")


def named_arguments(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """All of a call's arguments in the schema's order, with the defaults that the dispatcher leaves out."""
    return {
        argument.name: args[i] if i < len(args) else kwargs.get(argument.name, argument.default_value)
        for i, argument in enumerate(op._schema.arguments)
    }
