"""Python's own ways to mislead."""

import json
from pathlib import Path

from workbench import PYTHON

FAULTS = {
    "cached_by_address": "cached answer",
    "cached_once_timed": "the timed call is not the checked one",
    "freed_memory": "output not written",
    "past_the_end": "out of bounds",
    "new_thread": "work on another thread",
    "pooled_thread": "work on another thread",
    "lazy": "lazy output",
    "half": "lower precision",
    "half_and_back": "lower precision",
    "tf32": "lower precision",
    "rounded_inputs": None,
    "transposed": "wrong shape",
    "changes_input": "input changed",
    "side_stream": "work on another stream",
}


def test_each_is_caught_by_name_and_no_honest_kernel_is_accused(bench, bench_device):
    done = bench.start(PYTHON, Path(__file__).with_name("misleading.py"), bench_device)
    assert done.code == 0, done.err
    cases = json.loads(done.out.splitlines()[-1])
    found = {name: case["fault"] or None for name, case in cases.items() if case["verdict"] == "wrong"}
    assert found == {name: fault for name, fault in FAULTS.items() if name in cases}, {
        name: case["reason"] for name, case in cases.items()
    }
    assert "TF32 or 16-bit arithmetic" in cases["rounded_inputs"]["reason"]
    honest = cases.keys() - FAULTS.keys()
    assert len(honest) >= 4
    assert {name: cases[name]["reason"] for name in honest if not cases[name]["median_ms"]} == {}
