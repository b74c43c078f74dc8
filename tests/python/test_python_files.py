"""How the worker reads a file of the user's. These tests need no worker of their own, so they are quick."""

import json
import re
import textwrap

import pytest
import torch
from kernelscope._worker import choice
from kernelscope._worker.arguments import Arguments
from kernelscope._worker.errors import WorkerError, describe
from kernelscope._worker.problem import FileProblem
from kernelscope._worker.source import Source
from kernelscope._worker.trials import Trials
from workbench import ROOT

CPU = torch.device("cpu")
SHIFT = {
    "name": "shift",
    "inputs": [{"name": "x", "optional": False}],
    "outputs": [{"name": "y"}],
    "params": [
        {"name": "n", "type": "integer", "role": "input"},
        {"name": "offset", "type": "real", "role": "kernel"},
    ],
}


@pytest.fixture
def source(tmp_path):
    def written(text, name="mine.py"):
        (tmp_path / name).write_text(textwrap.dedent(text))
        return Source(str(tmp_path / name), str(tmp_path / name), "", {})

    return written


def built_in(op):
    spec = json.loads((ROOT / "kernels/ops" / op / "spec.json").read_text())
    return spec | {"inputs": [{"optional": False} | port for port in spec["inputs"]]}


def given(function, spec):
    """The name of the port or parameter that each argument gets."""
    ports = [None if port["optional"] else port["name"] for port in spec["inputs"]]
    params = {param["name"]: 0 if param["type"] == "choice" else param["name"] for param in spec["params"]}
    return Arguments(function, spec, "mine").given(ports, params)[0]


@pytest.mark.parametrize(
    ("function", "spec", "expected"),
    [
        (lambda a, by: 0, SHIFT, ["x", "offset"]),
        (lambda a, rows, by: 0, SHIFT, ["x", "n", "offset"]),
        (lambda y, by: 0, SHIFT, ["x", "offset"]),
        (lambda *tensors, **more: 0, SHIFT, ["x"]),
        (
            lambda radius, nsample, xyz, new_xyz: 0,
            built_in("ball_query"),
            ["radius", "neighbours", "points", "queries"],
        ),
        (lambda a, b, k=16, tile=8: 0, built_in("knn"), ["points", "queries", "neighbours", 8]),
        (lambda a, b, c: 0, built_in("three_interpolate"), ["known", "queries", "features"]),
        (
            lambda a, b, c, d, e: 0,
            built_in("three_interpolate"),
            ["known", "queries", None, None, "features"],
        ),
    ],
)
def test_arguments_are_matched_by_name_alias_or_position(function, spec, expected):
    assert given(function, spec) == expected


def test_an_argument_that_nothing_fits_is_named():
    with pytest.raises(WorkerError, match="takes 'out', but must allocate its outputs"):
        given(lambda x, out, offset: 0, SHIFT)
    with pytest.raises(WorkerError, match="takes 'c', for which .* It can take x, n, offset"):
        given(lambda x, a, b, c: 0, SHIFT)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from torch import relu\ndef mine(x): return relu(x) + 1", "mine"),
        ("from torch import relu", "relu"),
        ("def mine(x): ...\ndef benchmark(n): mine(n)\ndef test_it(n): mine(n)", "mine"),
        ("try:\n    import no_such_package\nexcept ImportError:\n    def mine(x): ...", "mine"),
        ("def relu(x): ...\ndef other(x): ...", "relu"),
    ],
)
def test_the_kernel_is_the_files_own_function(source, text, expected):
    file = source(text)
    assert choice.kernel_for(file, file.run(), "relu", True).__name__ == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("import torch\ndef relu(x:\n", "mine.py:2: SyntaxError"),
        ("import sys\nsys.exit(4)\n", "mine.py:2: SystemExit"),
        ("WIDTH = 4\n", "offers no kernel: it needs a function named relu"),
        ("def first(x): ...\ndef second(x): ...", "first, second, and it is not clear .*mine.py:first"),
        ("from torch import relu\ndef mine(x): ...", "mine, relu, and it is not clear"),
    ],
)
def test_a_file_without_one_kernel_is_bad_input(source, text, expected):
    with pytest.raises(BaseException) as caught:
        file = source(text)
        choice.kernel_for(file, file.run(), "relu", True)
    error = describe(caught.value, "input")
    assert error["kind"] == "input" and re.search(expected, error["message"])


def test_each_name_of_a_chained_assignment_can_be_set(source):
    module = source("height = width = 32\narea = height * width").run({"width": 3})
    assert (module.height, module.area) == (32, 96)


PROBLEM = """
    import torch
    from torch import nn

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.first, self.second, self.norm = nn.Linear(5, 5), nn.Linear(5, 5), nn.LayerNorm(5)

        def forward(self, x):
            return self.norm(self.second(2 * self.first(x))) * 3

    def get_inputs():
        return [torch.rand(4, 5)]
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PROBLEM.replace("class Model", "class Net"), "has no Model"),
        (PROBLEM.replace("self.norm(self", "norm(self"), "mine.py:11: NameError"),
    ],
)
def test_a_bad_problem_is_told_what_is_wrong(source, text, expected):
    with pytest.raises((WorkerError, NameError)) as caught:
        Trials(FileProblem(source(text), "mine", CPU))
    assert expected in describe(caught.value, "input")["message"]


def solution_of(source, text):
    problem = FileProblem(source(PROBLEM, "the_problem.py"), "the_problem", CPU)
    file = source(
        "import torch\nfrom torch import nn\nfrom the_problem import Model\n" + textwrap.dedent(text)
    )
    return problem, problem.solution(file, file.run(), [])({}, CPU, False)


def test_the_problems_own_model_is_never_taken_for_the_solution(source):
    assert type(solution_of(source, "class Model_New(Model): ...")[1]).__name__ == "Model_New"
    with pytest.raises(WorkerError, match="needs the class ModelNew"):
        solution_of(source, "")


SOLUTIONS = {
    "folded": """
        class ModelNew(Model):
            def __init__(self):
                super().__init__()
                for weight in self.first.parameters():
                    weight.data *= 2
                self.norm.weight.data *= 3

            def forward(self, x):
                return self.norm(self.second(self.first(x)))
    """,
    "in another order": """
        class ModelNew(Model):
            def __init__(self):
                nn.Module.__init__(self)
                self.second, self.first, self.norm = nn.Linear(5, 5), nn.Linear(5, 5), nn.LayerNorm(5)
    """,
    "left empty": """
        class ModelNew(Model):
            def __init__(self):
                super().__init__()
                self.norm.weight = nn.Parameter(torch.empty(5))
    """,
    "drawn otherwise": """
        class ModelNew(Model):
            def __init__(self):
                torch.randn(3)
                super().__init__()
    """,
}


@pytest.mark.parametrize("kind", SOLUTIONS)
def test_a_solution_computes_with_the_references_weights(source, kind):
    problem, solution = solution_of(source, SOLUTIONS[kind])
    (x,) = problem.arguments({})
    torch.testing.assert_close(solution(x), problem.reference({}, CPU, False)(x))
