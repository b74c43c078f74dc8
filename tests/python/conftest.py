import kernelscope
import pytest
import torch


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    torch.compiler.reset()


@pytest.fixture
def gpu():
    if not torch.cuda.is_available() or not kernelscope.has_cuda:
        pytest.skip("needs a GPU, and a build with CUDA")
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")
