"""Runs the built command line, and scripts in the worker's own Python."""

import functools
import json
import os
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTHON = os.environ.get("KERNELSCOPE_TEST_WORKER_PYTHON", sys.executable)


def program():
    return os.environ["KERNELSCOPE_TEST_PROGRAM"]


@functools.cache
def _output_of(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.strip()


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def cases(self):
        assert self.out, self.err
        return json.loads(self.out)["cases"]

    def __getitem__(self, variant):
        return next(case for case in self.cases if case["variant"] == variant)


class Workbench:
    def __init__(self, folder):
        if not PYTHON:
            pytest.skip("no Python has the libtorch that this build uses")
        self.folder = folder
        self.variables = {
            "KERNELSCOPE_CACHE": str(folder / "cache"),
            "KERNELSCOPE_RUNS": str(folder / "runs"),
            # On such small tensors, more threads would only spin.
            "OMP_NUM_THREADS": "1",
        }

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return str(path)

    def start(self, *words, **variables):
        done = subprocess.run(
            words,
            cwd=self.folder,
            env=os.environ | self.variables | variables,
            capture_output=True,
            text=True,
        )
        return Finished(done.returncode, done.stdout, done.stderr)

    def command(self, *words, **variables):
        return self.start(program(), *words, **variables)

    def run(self, *words, **variables):
        return self.command("run", *words, "--quick", "--json", **variables)

    def script(self, text):
        """Its random tensors are the same in every run."""
        seeded = "import torch; torch.manual_seed(0)\n" + textwrap.dedent(text)
        done = self.start(PYTHON, self.write("script.py", seeded))
        assert done.code == 0, done.out + done.err
        return done

    def has(self, module):
        return (
            _output_of(PYTHON, "-c", f"import importlib.util as u; print(not u.find_spec({module!r}))")
            == "False"
        )

    def require(self, device):
        if device != "cpu" and len(json.loads(_output_of(program(), "list", "--json"))["devices"]) == 1:
            pytest.skip("needs a GPU, and a build with CUDA")
