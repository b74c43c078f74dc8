"""kernelscope.check, from a script."""

START = """
    import kernelscope
    import torch

    def softplus(x, beta):
        return torch.nn.functional.softplus(x, beta, threshold=50)

    def right(x, beta):
        return torch.logaddexp(x * beta, torch.zeros_like(x)) / beta
"""


def test_it_prints_returns_and_writes_a_run_and_leaves_the_program_as_it_was(bench, bench_device):
    done = bench.script(
        START
        + f"""
    x = torch.rand(8, 6, 5, 4, device="{bench_device}").to(memory_format=torch.channels_last)
    before = x.clone(), torch.get_rng_state()

    def layout(x, beta):
        assert x.is_contiguous(memory_format=torch.channels_last)
        return right(x, beta)

    kernels = {{"a/b <right>": layout, "positive": lambda x, beta: right(x.abs(), beta)}}
    results = kernelscope.check(softplus, kernels, (x, 2.0), quick=True, out="run")
    assert list(results) == ["reference", "a/b <right>", "positive"]
    good = results["a/b <right>"]
    assert good.ok and good.median_ms > 0 and good.speedup > 0, good
    assert good.json["device"].startswith("{bench_device}")
    assert results["positive"].verdict == "wrong" and results["positive"].median_ms is None
    assert not results.ok and results.folder.name == "run"
    assert torch.equal(x, before[0]) and torch.equal(torch.get_rng_state(), before[1])
    assert torch.is_grad_enabled()
    """
    )
    assert "a/b <right>" in done.out and "negative_values" in done.out
    assert bench.command("report", "run", "--out", "report.md").code == 0
    assert "kernelscope run" not in (bench.folder / "report.md").read_text()


def test_sizes_come_from_a_function_and_a_failure_raises_with_the_first_error(bench):
    bench.script(
        START
        + """
    def inputs(rows=64, width=128):
        return torch.randn(rows, width), 1.5

    def even(x, beta):
        return torch.cat([right(half, beta) for half in (x[: len(x) // 2], x[len(x) - len(x) // 2 :])])

    results = kernelscope.check(softplus, {"right": right}, inputs, backward=True, quick=True)
    results.raise_on_failure()
    assert results.backward["right"].ok and results["right"].json["stress"]["passed"] >= 10
    try:
        kernelscope.check(softplus, {"even": even}, inputs, quick=True, raise_on_failure=True)
    except AssertionError as error:
        assert str(error).startswith("even: wrong: ") and "wrong shape" in str(error), error
        assert not error.results.ok
    else:
        raise SystemExit("it did not raise")

    for kernels, expected in [({"reference": right}, "cannot be"), ([right], "a dict"), ({}, "already")]:
        try:
            kernelscope.check(softplus, kernels, inputs, out=".", quiet=True)
        except (TypeError, ValueError) as error:
            assert expected in str(error), error
        else:
            raise SystemExit("it did not raise")
    """
    )


def test_unusual_references_get_true_verdicts(bench):
    bench.script(
        """
    import kernelscope
    import torch

    x = torch.randn(33, 20)

    def expect(reference, right, wrong, reason, **options):
        kernels = {"right": right, "wrong": wrong}
        results = kernelscope.check(reference, kernels, x, quick=True, edge_cases=False, **options)
        for rows in [results] + [results.backward] * len(options):
            assert rows["reference"].ok and rows["right"].ok, (rows["reference"], rows["right"])
            assert not rows["wrong"].ok and reason in rows["wrong"].reason, rows["wrong"]

    state = torch.zeros(33, 20)

    def through_a_buffer(x):
        state.copy_(x)
        return state * 2

    def masked(value):
        return lambda x: torch.where(x < 0, value, x)

    expect(through_a_buffer, lambda x: x + x, torch.zeros_like, "all zeros")
    expect(lambda x: x.mul_(2), lambda x: x.add_(x), lambda x: x.mul_(3), "beyond", backward=True)
    expect(masked(-torch.inf), masked(-torch.inf), masked(0), "not -inf")
    expect(lambda x: x.argmax(1), lambda x: x.argmax(1).float(), lambda x: x.argmax(1) + 0.4, "whole numbers")
    expect(
        lambda x: {"a": x + 1, "b": x * 2},
        lambda x: {"b": x * 2, "a": x + 1},
        lambda x: {"b": x + 1, "a": x * 2},
        "beyond",
    )
    """
    )


def test_float16_may_overflow_only_where_an_edge_case_takes_the_answer_past_its_range(bench):
    bench.script(
        """
    import kernelscope
    import torch

    x = torch.randn(33, 20)

    def check(reference, x, **kernels):
        return kernelscope.check(reference, kernels, x, quick=True, tolerance=0.01)

    def cube(x):
        return x**3

    def rounded(x):
        return cube(x).half()

    results = check(
        cube,
        x,
        rounded=rounded,
        other_sign=lambda x: rounded(x).nan_to_num(posinf=-torch.inf, neginf=torch.inf),
        too_early=lambda x: torch.where(x.abs() > 30, x * torch.inf, cube(x)).half(),
        as_float32=lambda x: rounded(x).float(),
    )
    assert results["rounded"].ok, results["rounded"]
    for name in "other_sign", "too_early", "as_float32":
        assert results[name].json["stress"]["failed"] == ["large_values"], results[name]

    own = check(cube, 50 * x, rounded=rounded)["rounded"]
    assert own.verdict == "wrong" and "edge case" not in own.reason, own

    # The largest magnitude is negative, so the reference stays finite on the large values.
    x[0, 0] = -10
    assert check(torch.exp, x, rounded=lambda x: x.exp().half()).ok
    """
    )


def test_an_interrupt_stops_the_run_and_the_program_goes_on(bench):
    bench.script(
        START
        + """
    import signal

    def endless(x, beta):
        signal.raise_signal(signal.SIGINT)
        while True:
            pass

    try:
        kernelscope.check(softplus, {"endless": endless}, (torch.ones(9), 1.0))
    except KeyboardInterrupt:
        assert kernelscope.check(softplus, {"right": right}, (torch.ones(9), 1.0), quick=True).ok
    else:
        raise SystemExit("it was not interrupted")
    """
    )
