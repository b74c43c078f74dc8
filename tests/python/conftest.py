import os
import sys

import kernelscope
import pytest
import torch
from workbench import Workbench


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("KERNELSCOPE_TEST_NO_SKIPS") and reporter.stats.get("skipped"):
        # As failures they also stay out of the summary by which CTest knows a skipped file.
        reporter.stats.setdefault("failed", []).extend(reporter.stats.pop("skipped"))
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    # It would take seconds to import.
    if "torch._dynamo" in sys.modules:
        torch.compiler.reset()


@pytest.fixture
def gpu():
    if not torch.cuda.is_available() or not kernelscope.has_cuda:
        pytest.skip("needs a GPU, and a build with CUDA")
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture
def bench(tmp_path):
    return Workbench(tmp_path)


@pytest.fixture(params=["cpu", "cuda"])
def bench_device(request, bench):
    """A device of the worker's, whose PyTorch need not be that of these tests."""
    bench.require(request.param)
    return request.param
