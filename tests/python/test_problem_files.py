"""An op in one file, in KernelBench's convention."""

import shlex

PROBLEM = """
    import torch
    from torch import nn

    class Model(nn.Module):
        def __init__(self, channels, out_channels, kernel_size):
            super().__init__()
            self.conv = nn.Conv1d(channels, out_channels, kernel_size)
            self.norm = nn.GroupNorm(4, out_channels)

        def forward(self, x, keep, slope):
            y = self.norm(self.conv(nn.functional.leaky_relu(x, slope)))
            return y * keep[:, None, None], y.square().mean()

    batch_size = 6
    channels, out_channels = 12, 8 * 4
    kernel_size = 3
    shape = (200,)

    def get_inputs():
        keep = torch.randint(2, (batch_size,), dtype=torch.bool)
        return [torch.rand(batch_size, channels, *shape), keep, 0.1]

    def get_init_inputs():
        return [channels, out_channels, kernel_size]
"""
# It draws its weights in another order and under other names, and has its own copy of a size.
SOLUTION = """
    import torch
    from torch import nn

    out_channels = 32

    class ModelNew(nn.Module):
        def __init__(self, channels, _, kernel_size):
            super().__init__()
            self.weight = nn.Parameter(torch.randn(out_channels, channels, kernel_size))
            self.bias = nn.Parameter(torch.zeros(out_channels))
            self.norm = nn.GroupNorm(4, out_channels)

        def forward(self, x, keep, slope):
            assert keep.dtype is torch.bool
            y = self.norm(nn.functional.conv1d(ACTIVATION, self.weight, self.bias))
            return torch.where(keep[:, None, None], y, 0), (y * y).mean()
"""


def solution(bench, name, activation="torch.where(x > 0, x, x * slope)"):
    return ["--kernel", bench.write(name + ".py", SOLUTION.replace("ACTIVATION", activation))]


def test_a_solution_gets_the_weights_and_sizes_and_values_are_varied(bench, bench_device):
    problem = bench.write("7_Conv_Norm.py", PROBLEM)
    kernels = [*solution(bench, "right"), *solution(bench, "positive", "x")]
    done = bench.run(problem, *kernels, "--set", "shape_0=50", "--device", bench_device)
    assert done.code == 1, done.err
    assert done["right"]["median_ms"] and done["right"]["params"]["shape_0"] == 50, done["right"]["reason"]
    assert done["right"]["op"] == "7_Conv_Norm"
    ranges = done["right"]["stress"]["covered"]["ranges"]
    assert ranges["batch_size"] == [1, 1031] and ranges["shape_0"][1] == 1031
    assert ranges["kernel_size"] == [3, 3]
    assert "right on your input, but on the edge case 'negative_values'" in done["positive"]["reason"]
    again = bench.run(*shlex.split(done["positive"]["replay"]["command"])[2:], "--no-stress")
    assert again["positive"]["verdict"] == "wrong", again.err


def test_backward_checks_the_gradients_of_inputs_and_weights(bench, bench_device):
    kernels = solution(bench, "right")
    kernels += solution(
        bench,
        "detached",
        "torch.where(x > 0, x, x * slope) * 0.5 + nn.functional.leaky_relu(x, slope).detach() * 0.5",
    )
    done = bench.run(bench.write("p.py", PROBLEM), *kernels, "--backward", "--device", bench_device)
    rows = {(case["op"], case["variant"]): case for case in done.cases}
    assert rows["p", "detached"]["median_ms"] and rows["p_backward", "right"]["median_ms"], done.out
    assert "grad_x" in rows["p_backward", "detached"]["reason"]
    assert {"grad_x", "grad_conv_weight", "grad_norm_bias"} < rows["p_backward", "right"]["outputs"].keys()


def test_a_naive_sum_is_right_and_an_overflow_is_not(bench):
    problem = bench.write(
        "p.py",
        """
        import torch

        class Model(torch.nn.Module):
            def forward(self, x):
                return x.sum(dim=1), x.softmax(dim=1)

        rows, width = 40, 20_000

        def get_inputs():
            return [torch.rand(rows, width)]
        """,
    )
    text = "import numpy\n\ndef mine(x):\n    return numpy.add.accumulate(x.numpy(), axis=1)[:, -1], {}\n"
    naive = bench.write("naive.py", text.format("x.softmax(dim=1)"))
    overflow = bench.write("overflow.py", text.format("x.exp() / x.exp().sum(dim=1, keepdim=True)"))
    lazy = bench.write("one_output.py", text.format("None"))
    done = bench.run(problem, "--kernel", naive, "--kernel", overflow, "--kernel", lazy, "--device", "cpu")
    assert done["naive"]["verdict"] == "equivalent", done["naive"]["reason"]
    assert done["overflow"]["stress"]["failed"] == ["large_values"]
    assert "returns no tensor for 'output_2'" in done["one_output"]["reason"]


def test_tf32_is_allowed_by_the_tolerance_or_by_the_problem(bench):
    text = "import torch\n{}\nclass {}(torch.nn.Module):\n    def forward(self, x):\n        return x @ x\n"
    inputs = "def get_inputs():\n    return [torch.randn(9, 9)]\n"
    switch = "torch.backends.cuda.matmul.allow_tf32 = True"
    plain = bench.write("plain.py", text.format("", "Model") + inputs)
    loose = bench.write("loose.py", text.format(switch, "Model") + inputs)
    kernel = ["--kernel", bench.write("mine.py", text.format(switch, "ModelNew")), "--device", "cpu"]
    strict = bench.run(plain, loose, *kernel)
    assert [case["fault"] for case in strict.cases if case["variant"] == "mine"] == ["lower precision", None]
    assert bench.run(plain, *kernel, "--tolerance", "0.01").code == 0


def test_a_bad_problem_is_told_what_is_wrong(bench):
    too_large = bench.run(bench.write("p.py", PROBLEM), "--set", "batch_size=1000000000")
    assert too_large.code == 2 and "memory" in too_large.err and "--set batch_size=" in too_large.err
    assert "does not exist" in bench.run("missing.py").err
    assert "--backward needs a problem file" in bench.run("fps", "--backward").err


def test_a_size_can_be_swept_and_opening_the_run_executes_nothing(bench):
    mark = bench.folder / "ran"
    problem = bench.write("p.py", f"    open({str(mark)!r}, 'w')" + PROBLEM)
    done = bench.run(
        problem,
        *solution(bench, "right"),
        "--sweep",
        "out_channels=8,12",
        "--no-stress",
        "--out",
        "run",
        "--device",
        "cpu",
    )
    assert done.code == 0, done.out
    assert [case["params"]["out_channels"] for case in done.cases] == [8, 8, 12, 12]
    mark.unlink()
    assert bench.command("report", "run", "--out", "report.md").code == 0
    assert bench.command("compare", "run", "run").code == 0
    assert not mark.exists()
