"""What `--python` says of a Python that does not fit. Usage: test_pythons.py BUILD_DIR

The environments are real, and their PyTorch is a stand-in with nothing but a version.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv.pop(1)).resolve()
PACKAGE = BUILD / "python/kernelscope"


class UnfitPythons(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="my pythons ")
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)
        self.environment = self.home / "env"
        venv.create(self.environment, symlinks=True)
        self.site = next(self.environment.glob("lib/python*/site-packages"))

    def add(self, package, text=""):
        (self.site / package).mkdir(exist_ok=True)
        (self.site / package / "__init__.py").write_text(text)

    def add_kernelscope(self, with_worker=True, **build):
        self.add("kernelscope", "raise AssertionError('it must not be imported')")
        ours = self.site / "kernelscope"
        shutil.copy(PACKAGE / "_installation.py", ours)
        changes = "".join(f"{name} = {value!r}\n" for name, value in {"IS_WHEEL": True, **build}.items())
        (ours / "_build.py").write_text((PACKAGE / "_build.py").read_text() + changes)
        if with_worker:
            (ours / "lib").mkdir(exist_ok=True)
            (ours / "lib/libkernelscope_worker.so").touch()

    def program(self, name, text):
        (self.home / name).write_text(text)
        (self.home / name).chmod(0o755)
        return self.home / name

    def call(self, *words):
        variables = {"HOME": str(self.home), "PATH": f"{self.environment}/bin:/usr/bin:/bin"}
        return subprocess.run(
            words, env=variables, cwd=self.home, capture_output=True, text=True, check=False
        )

    def assert_one_line(self, result, *parts):
        self.assertEqual((result.returncode, result.stdout), (3, ""), result.stderr)
        self.assertRegex(result.stderr, r"\Akernelscope: .*\n\Z")
        self.assertNotIn("status", result.stderr)
        for part in parts:
            self.assertIn(part, result.stderr)

    def assert_refused(self, python, *parts):
        self.assert_one_line(self.call(BUILD / "bin/kernelscope", "list", f"--python={python}"), *parts)

    def test_what_is_no_python(self):
        self.assert_refused(self.home / "missing", "does not exist", "--python")
        self.assert_refused("python9", "is not on PATH")
        self.assert_refused(self.site, "has no bin/python")
        self.assert_refused(self.environment / "pyvenv.cfg", "is not a program")
        self.assert_refused("/bin/sh", "is not a working Python")
        self.assert_refused(self.program("old", "#!/bin/sh\necho Python 3.9.18\n"), "3.9.18", "3.10 or later")

    def test_each_way_to_name_an_environment_leads_to_its_python(self):
        for name in (self.environment, self.environment / "bin/python", "python", "env", "~/env"):
            self.assert_refused(name, f"{self.environment}/bin/python has no PyTorch", "install torch ")

    def test_a_pytorch_that_will_not_do(self):
        self.add("torch", "raise OSError('libcudnn.so.9: cannot open\\nshared object')")
        self.assert_refused("env", "cannot import torch (libcudnn.so.9")
        self.add("torch", "__version__ = '2.9.1+cu128'")
        self.assert_refused("env", "has PyTorch 2.9.1+cu128", "install 'torch>=2.10'")

    def test_a_package_that_will_not_do(self):
        self.add("torch", "__version__ = '2.99.0'")
        self.assert_refused("env", "lacks the package kernelscope", "--no-build-isolation", str(ROOT))
        self.add_kernelscope(VERSION="0.0.1")
        self.assert_refused("env", "has KernelScope 0.0.1", "--no-build-isolation")
        self.add_kernelscope(TORCH_VERSION="2.98.0")
        self.assert_refused("env", "has PyTorch 2.99.0", "built against 2.98.0", "--no-build-isolation")
        self.add_kernelscope(TORCH_VERSION="2.99.0")
        self.assert_refused("env", "lacks the package numpy", "install numpy`")

    def test_a_package_with_only_the_ops_names_the_missing_libraries(self):
        self.add("torch", "__version__ = '2.99.0'")
        self.add_kernelscope(False, MISSING="CLI11", MISSING_APT="libcli11-dev", MISSING_CONDA="cli11")
        parts = (
            "did not find CLI11",
            "apt install libcli11-dev`",
            "conda-forge cli11`",
            "--no-build-isolation",
        )
        self.assert_refused("env", *parts)
        command = shutil.copy(ROOT / "kernels/bindings/python/command.py", self.home / "kernelscope")
        self.assert_one_line(self.call(self.environment / "bin/python", command, "list"), *parts)

    def test_a_binary_wheel_says_how_to_build_the_rest(self) -> None:
        self.add("torch", "__version__ = '2.99.0'")
        self.add_kernelscope(False, SOURCE="", MISSING="fmt", MISSING_APT="libfmt-dev", MISSING_CONDA="fmt")
        parts = ("is a binary wheel", "your own PyTorch", "apt install libfmt-dev`", "--no-build-isolation")
        self.assert_refused("env", *parts)
        # The current folder is not KernelScope's, even if it is a project's.
        (self.home / "pyproject.toml").touch()
        for name in ("kernelscope", "kernelscope-worker"):
            command = shutil.copy(ROOT / "kernels/bindings/python/command.py", self.home / name)
            result = self.call(self.environment / "bin/python", command)
            self.assert_one_line(result, *parts, "in KernelScope's source folder")

    def test_pips_command_becomes_the_program_without_importing_the_package(self):
        self.add_kernelscope()
        (self.site / "kernelscope/bin").symlink_to(BUILD / "bin")
        command = shutil.copy(ROOT / "kernels/bindings/python/command.py", self.home / "kernelscope")
        result = self.call(self.environment / "bin/python", command, "--version")
        self.assertRegex(result.stdout, r"^kernelscope \d", result.stderr)

    def test_the_doctor_gives_the_cause_and_the_fix(self):
        result = self.call(BUILD / "bin/kernelscope", "doctor", "--python", "env", "--json")
        finding = next(each for each in json.loads(result.stdout)["findings"] if each["check"] == "python")
        self.assertEqual((result.returncode, finding["status"]), (3, "problem"))
        self.assertIn("has no PyTorch", finding["cause"])
        self.assertIn("install torch ", finding["fix"])


if __name__ == "__main__":
    unittest.main()
