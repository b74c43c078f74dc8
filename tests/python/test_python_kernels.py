"""A kernel in a .py file, for a built-in op and for an op's folder."""

import json
import shlex

import pytest
from workbench import ROOT

SHIFT = {
    "name": "shift",
    "inputs": [{"name": "x", "shape": "[n,4] float32"}],
    "outputs": [{"name": "y", "shape": "[n,4] float32"}],
    "params": [{"name": "n", "default": 500}, {"name": "offset", "default": 0.5}],
}


def shift(bench, reference="def reference(x, offset):\n    return x + offset\n"):
    bench.write("shift/spec.json", json.dumps(SHIFT))
    bench.write("shift/reference.py", reference)
    return "./shift"


def test_the_only_function_gets_its_arguments_by_name_or_position(bench, bench_device):
    bench.write("grid/tools.py", "def add(a, b):\n    return a + b\n")
    only = bench.write(
        "grid/only.py",
        """
        from tools import add

        def helper(values, by):
            return add(values, by)

        def mine(values, by, *, n: int, unused=3):
            return helper(values[:n], by)
        """,
    )
    bench.write("other/tools.py", "def add(a, b):\n    return b + a + 0\n")
    several = bench.write(
        "other/several.py",
        """
        import tools
        assert "other" in tools.__file__

        def first(x, offset):
            return x

        def second(x, offset):
            return tools.add(x, offset)
        """,
    )
    done = bench.run(
        shift(bench),
        "--kernel",
        only,
        "--kernel",
        several + ":second",
        "--device",
        bench_device,
        PYTHONDONTWRITEBYTECODE="",
    )
    assert done.code == 0, done.err + done.out
    for name in ("only", "second"):
        assert done[name]["verdict"] == "identical"
        assert done[name]["stress"]["passed"] > 5
        assert done[name]["metrics"]["compilation_ms"] >= 0
    assert "gets x as values, offset as by" in done["only"]["log"]
    assert not list(bench.folder.glob("*/__pycache__"))


def test_a_kernel_for_a_built_in_op_may_leave_out_later_outputs_and_optional_ports(bench):
    kernel = bench.write(
        "mine.py",
        """
        import torch

        def unrelated(a):
            return a

        def fps(points, samples, start):
            picks = torch.full((len(points), samples), start)
            nearest = torch.full(points.shape[:2], torch.inf)
            for i in range(1, samples):
                d = points - points[torch.arange(len(points)), picks[:, i - 1]][:, None]
                nearest = torch.minimum(nearest, d[..., 0] ** 2 + d[..., 1] ** 2 + d[..., 2] ** 2)
                picks[:, i] = nearest.argmax(dim=1)
            return picks

        def knn(points, queries, k):
            d = queries[:, :, None] - points[:, None]
            d = d[..., 0] * d[..., 0] + d[..., 1] * d[..., 1] + d[..., 2] * d[..., 2]
            return d.argsort(dim=2, stable=True)[..., :k]
        """,
    )
    done = bench.run(
        "fps",
        "knn",
        "--kernel",
        kernel,
        "--set",
        "points=300",
        "--variant",
        "mine",
        "--device",
        "cpu",
        "--no-stress",
    )
    assert done.code == 0, done.out
    rows = [case for case in done.cases if case["variant"] == "mine"]
    assert [case["op"] for case in rows] == ["fps", "knn"]
    assert "leaves out" in json.dumps(rows[1]["audits"]) and "leaves out" not in json.dumps(rows[0]["audits"])


def test_constants_are_swept_and_what_derives_from_them_follows(bench):
    kernel = bench.write(
        "steps.py",
        """
        STEPS: int = 1 << 1
        SHARE = 1 / STEPS

        def shift(x, offset):
            assert STEPS != 8, "eight is too many"
            for _ in range(STEPS):
                x = x + offset * SHARE
            return x
        """,
    )
    done = bench.run(shift(bench), "--kernel", kernel, "--sweep", "STEPS=1,4,8,many", "--device", "cpu")
    assert done["steps[STEPS=1]"]["verdict"] == "identical"
    assert done["steps[STEPS=4]"]["verdict"] == "equivalent"
    assert "steps.py:5: AssertionError: eight is too many" in done["steps[STEPS=8]"]["reason"]
    assert "takes a value of the type int, not 'many'" in done["steps[STEPS=many]"]["reason"]


def test_an_exception_shows_the_users_own_file_and_line_also_from_a_remote_worker(bench):
    helper = bench.write("parts/inner.py", "import torch\n\ndef add(x):\n    return x + torch.ones(7, 9)\n")
    kernel = bench.write("mine.py", "from parts import inner\n\ndef shift(x):\n    return inner.add(x)\n")
    done = bench.run(shift(bench), "--kernel", kernel, "--device", "cpu", "--launcher", "env")
    assert done.code == 1
    assert done["mine"]["reason"].startswith(f"{helper}:4: RuntimeError: The size of tensor a")
    assert done["mine"]["reason"].endswith("return x + torch.ones(7, 9)")


def test_a_file_that_cannot_be_imported_is_bad_input(bench):
    done = bench.run(shift(bench), "--kernel", bench.write("mine.py", "import os\nimport no_such_package\n"))
    assert done.code == 2
    assert "mine.py:2: ModuleNotFoundError: No module named 'no_such_package'; install it into" in done.err
    assert not (bench.folder / "runs").exists()


def test_a_crash_or_a_hang_costs_one_row_and_a_save_meanwhile_changes_nothing(bench):
    later = bench.write("later.py", "def shift(x, offset):\n    return x + offset\n")
    crash = bench.write(
        "crash.py",
        f"""
        import ctypes

        def shift(x):
            open({later!r}, "w").write("def shift(x):\\n    return x\\n")
            ctypes.string_at(0)
        """,
    )
    hang = bench.write("hang.py", "def shift(x):\n    while True:\n        pass\n")
    done = bench.run(
        shift(bench),
        "--kernel",
        crash,
        "--kernel",
        hang,
        "--kernel",
        later,
        "--timeout",
        "3",
        "--device",
        "cpu",
    )
    assert [done[name]["verdict"] for name in ("crash", "hang", "later")] == [
        "crashed",
        "timeout",
        "identical",
    ]


def test_a_kernel_is_not_blamed_for_a_reference_that_changes_its_input(bench):
    folder = shift(bench, "def reference(x, offset):\n    return x.add_(offset)\n")
    bench.write("shift/mine.py", "def shift(x, offset):\n    return x + offset\n")
    done = bench.run(folder, "--device", "cpu", "--no-stress")
    assert (done["reference"]["fault"], done["mine"]["verdict"]) == ("input changed", "identical")


def test_a_failure_is_shrunk_and_can_be_replayed(bench):
    kernel = bench.write("mine.py", "def shift(x, offset):\n    return (x + offset).clamp(max=2.5)\n")
    row = bench.run(shift(bench), "--kernel", kernel, "--stress", "--device", "cpu")["mine"]
    assert row["replay"]["sizes"] == "x [1, 4]"
    again = bench.run(*shlex.split(row["replay"]["command"])[2:])
    assert again["mine"]["verdict"] == "wrong"


REFERENCES = {
    "dtype": """def reference(x, offset):
    return x.to(torch.float32) + torch.full((1,), offset, dtype=torch.float32, device=x.device)""",
    "constants": """ONES = torch.ones(4)
TWO = 2

def helper(x):
    return x * TWO / 2

@torch.no_grad()
def last(x, offset: float):
    return helper(x) + ONES * offset""",
    "module": """class Shift(torch.nn.Module):
    def __init__(self, offset):
        super().__init__()
        self.bias = torch.nn.Parameter(torch.full((4,), offset))

    def forward(self, x):
        return torch.nn.functional.linear(x, torch.eye(4, device=x.device), self.bias)""",
    "grid_sample": """import torch.nn.functional as F

def reference(x, offset):
    grid = F.affine_grid(torch.eye(2, 3, device=x.device)[None], [1, 1, *x.shape], align_corners=False)
    return F.grid_sample(x[None, None], grid, mode="nearest", align_corners=False)[0, 0] + offset""",
}


def test_a_reference_is_ordinary_python_and_runs_in_float64(bench, bench_device):
    for kind, text in REFERENCES.items():
        bench.write(f"{kind}/spec.json", json.dumps(SHIFT | {"name": kind}))
        bench.write(f"{kind}/reference.py", f"import torch\n{text}\n")
        bench.write(f"{kind}/my_{kind}.py", f"def {kind}(x, offset):\n    return x + offset\n")
        bench.write(f"{kind}/plot.py", "raise SystemExit('a script in the folder is not a kernel')\n")
    done = bench.run(*REFERENCES, "--device", bench_device)
    assert done.code == 0, done.err + done.out
    rows = {(case["op"], case["variant"]): case for case in done.cases if case["variant"] != "reference-cpu"}
    assert rows.keys() == {(kind, variant) for kind in REFERENCES for variant in ("reference", f"my_{kind}")}
    for kind in REFERENCES:
        assert "against float64" in rows[kind, f"my_{kind}"]["reason"]
        assert "float64" not in rows[kind, "reference"]["log"]


def test_torch_compile_adds_a_row_and_leaves_none_out(bench, bench_device):
    folder = shift(bench)
    bench.write("shift/mine.py", "def shift(x, offset):\n    return x + offset\n")
    # Inductor would spend most of a minute on probing the CPU's vector units.
    quickly = {
        "ATEN_CPU_CAPABILITY": "default",
        "TORCHINDUCTOR_VEC_ISA_OK": "0",
    }
    done = bench.run(folder, "--variant", "torch.compile", "--device", bench_device, **quickly)
    assert done.code == 0, done.err + done.out
    compiled = done["torch.compile"]
    assert compiled["metrics"]["compilation_ms"] > 20 * max(
        compiled["timings"][mode]["median_ms"] for mode in compiled["timings"]
    )
    assert done["mine"]["verdict"] == "identical"
    assert "needs a built-in op" in bench.run(folder, "--variant", "torch.eager").err
    (bench.folder / "shift/reference.py").rename(bench.folder / "shift/reference.cpp")
    assert "a reference in Python" in bench.run(folder, "--variant", "torch.compile").err


def test_triton_without_a_gpu_is_skipped_and_its_compiler_names_the_line(bench, bench_device):
    if not bench.has("triton"):
        pytest.skip("the worker's Python has no Triton")
    kernel = bench.write(
        "mine.py",
        """
        import torch
        import triton
        import triton.language as tl

        @triton.jit
        def kernel(x, y):
            first = tl.program_id(0)
            offsets = first + tl.arange(0, 3)
            tl.store(y + offsets, tl.load(x + offsets))

        def shift(x):
            y = torch.empty_like(x)
            kernel[(1,)](x, y)
            return y
        """,
    )
    done = bench.run(shift(bench), "--kernel", kernel, "--device", bench_device)
    if bench_device == "cpu":
        assert done.code == 3 and done["mine"]["reason"].startswith("it needs a GPU")
    else:
        assert (
            done["mine"]["reason"].startswith(f"{kernel}:8: CompilationError")
            and "power of 2" in done["mine"]["reason"]
        )


def test_the_triton_example_is_right_in_the_interpreter(bench):
    if not bench.has("triton"):
        pytest.skip("the worker's Python has no Triton")
    folder = ROOT / "examples/rms_norm"
    files = [str(folder / "problem.py"), "--kernel", str(folder / "with_triton.py")]
    sizes = ["--set", "rows=3", "--set", "width=50", "--no-stress"]
    done = bench.run(*files, *sizes, "--backward", "--device", "cpu", TRITON_INTERPRET="1")
    assert done.code == 0, done.err + done.out
    assert "autotuning_ms" in done["with_triton"]["metrics"]
    assert "chose for rms_norm_forward: num_warps: 4" in done["with_triton"]["log"]


@pytest.mark.parametrize("tool", ["triton", "load_inline", "cupy"])
def test_the_examples_run_on_a_gpu_and_can_be_captured(bench, tool):
    bench.require("cuda")
    if tool != "load_inline" and not bench.has(tool):
        pytest.skip(f"the worker's Python has no {tool}")
    folder = ROOT / "examples/rms_norm"
    more = ["--backward"] if tool == "triton" else []
    done = bench.run(
        str(folder / "problem.py"),
        "--kernel",
        str(folder / f"with_{tool}.py"),
        "--set",
        "rows=512",
        *more,
        TRITON_CACHE_AUTOTUNING="0",
    )
    assert done.code == 0, done.err + done.out
    for row in (case for case in done.cases if case["variant"] == f"with_{tool}"):
        assert {"cold", "warm", "graph", "host"} <= row["timings"].keys()
        assert row["stress"]["passed"] >= 10
    assert ("autotuning_ms" in done[f"with_{tool}"]["metrics"]) == (tool == "triton")
