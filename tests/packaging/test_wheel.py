"""packaging/wheel's options, and its check on small libraries with one fault each. No wheel is built.

The libraries are real, and cuobjdump is a stand-in that extracts what lies in a folder.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"
COMPILER = os.environ.get("CXX", "g++")
THROWS = "void op() { throw 1; }"


class InAFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="a wheel "))
        self.addCleanup(shutil.rmtree, self.home)
        (self.home / "bin").mkdir()

    def program(self, name: str, script: str) -> None:
        path = self.home / "bin" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def call(self, *words: str | Path) -> subprocess.CompletedProcess[str]:
        variables = {"HOME": str(self.home), "PATH": f"{self.home}/bin:{os.environ['PATH']}"}
        variables["READELF"] = os.environ.get("READELF", "readelf")
        return subprocess.run(words, env=variables, cwd=self.home, capture_output=True, text=True)


class Options(InAFolder):
    def setUp(self) -> None:
        super().setUp()
        self.program("micromamba", 'mkdir -p "$4"; echo "$@" >>"$HOME/installs"')

    def test_bad_ones_are_named_before_anything_is_installed(self) -> None:
        (self.home / "file").touch()
        for words, cause in [
            (["11"], "'11' is neither an option nor a supported CUDA major version"),
            (["13", "--out"], "--out needs a value"),
            (["--out", "file/dist"], "cannot create the folder file/dist"),
            (["--architectures", "sm_90"], "as in '8.0;9.0', not 'sm_90'"),
            (["--architectures", "10.0;7.0"], "has sm_70, and the kernels need sm_75"),
        ]:
            result = self.call(PACKAGING / "wheel", *words)
            self.assertEqual((result.returncode, result.stdout), (2, ""), words)
            self.assertIn(cause, result.stderr)
        self.assertFalse((self.home / "installs").exists())

    def test_each_major_version_gets_its_toolkit_and_its_version(self) -> None:
        self.program("nvcc", "printf 'sm_%s\\n' 75 80 86 90 100 120")
        self.program("python", 'echo "$@"; for last; do :; done; cat "$last/pyproject.toml"; exit 1')
        for major in ("12", "13"):
            result = self.call(PACKAGING / "wheel", "--out", "dist", major)
            self.assertEqual((result.returncode, result.stdout), (3, ""), result.stderr)
            self.assertIn(f"cuda-version={major}.", (self.home / "installs").read_text().splitlines()[-1])
            self.assertRegex(result.stderr, rf'\nversion = "[\d.]+\+cu{major}"\n')
            self.assertIn("=75-real;80-real;86-real;90-real;100-real;120-real;120-virtual ", result.stderr)
        result = self.call(PACKAGING / "wheel", "--out", "dist", "--architectures", "9.5")
        self.assertEqual(result.returncode, 2)
        self.assertIn("CUDA 12 has no sm_95", result.stderr)


class Check(InAFolder):
    def setUp(self) -> None:
        super().setUp()
        self.lib = self.home / "wheel/kernelscope/lib"
        self.lib.mkdir(parents=True)
        self.torch = self.compile(self.lib / "libkernelscope_torch.so", THROWS)
        for name in ("kernels", "onnxruntime"):
            shutil.copy(self.torch, self.lib / f"libkernelscope_{name}.so")
        self.device_code = self.home / "device code"
        self.device_code.mkdir()
        for source in (1, 2):
            for kind in ("sm_75.cubin", "sm_120.cubin", "sm_120.ptx"):
                (self.device_code / f"library.{source}.{kind}").touch()
        self.program("cuobjdump", 'cp -r "$HOME/device code/." .')

    def compile(self, library: Path, source: str, *options: str) -> Path:
        # These specs leave out the RPATH that conda-forge's GCC adds.
        specs = self.home / "specs"
        specs.write_bytes(subprocess.check_output([COMPILER, "-dumpspecs"]))
        words = [COMPILER, f"-specs={specs}", "-shared", "-fPIC", "-s", "-xc++", "-", "-o", str(library)]
        subprocess.run(
            [*words, "-Wl,-rpath,$ORIGIN/../../torch/lib", *options], input=source, text=True, check=True
        )
        return library

    def check(self) -> subprocess.CompletedProcess[str]:
        options = ["--architectures", "75", "120", "--build-folders", "/src"]
        return self.call(sys.executable, PACKAGING / "check_wheel.py", "wheel", *options)

    def assert_fault(self, fault: str) -> None:
        result = self.check()
        self.assertEqual(result.returncode, 1)
        self.assertIn(fault, result.stderr)

    def test_a_sound_wheel_passes(self) -> None:
        (self.lib.parent / "_build.py").write_text("'./include/src/a.h', './src/a.h', '/srcs'")
        result = self.check()
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_a_missing_library(self) -> None:
        self.torch.unlink()
        self.assert_fault("libkernelscope_torch.so is missing")

    def test_a_library_that_auditwheel_copied_in(self) -> None:
        shutil.copy(self.torch, self.home / "wheel/libgomp-1a2b.so.1.0.0")
        self.assert_fault("libgomp-1a2b.so.1.0.0 is not one of the wheel's libraries")

    def test_a_need_of_the_driver(self) -> None:
        self.compile(self.home / "libcuda.so", "", "-Wl,-soname,libcuda.so.1")
        self.compile(self.torch, THROWS, "-Wl,--no-as-needed", f"-L{self.home}", "-lcuda")
        self.assert_fault("needs libcuda.so.1")

    def test_an_absolute_rpath(self) -> None:
        self.compile(self.torch, THROWS, "-Wl,-rpath,/opt/lib")
        self.assert_fault("looks for libraries in '/opt/lib'")

    def test_a_symbol_outside_the_stable_interface(self) -> None:
        self.compile(self.torch, "namespace c10 { int count(); } void op() { throw c10::count(); }")
        self.assert_fault("uses _ZN3c105countEv")

    def test_an_exception_runtime_of_its_own(self) -> None:
        self.compile(self.torch, THROWS, "-static-libstdc++", "-Wl,--exclude-libs,ALL")
        self.assert_fault("does not throw its exceptions through the libstdc++")

    def test_a_path_of_the_build_machine(self) -> None:
        (self.lib.parent / "_build.py").write_text("SOURCE = '/src'")
        (self.device_code / "library.1.sm_120.ptx").write_text('.file 1 "/src/fps/cuda.cu"')
        self.assert_fault("_build.py holds the path /src\n")
        self.assert_fault("libkernelscope_kernels.so holds the path /src in its device code")

    def test_missing_device_code(self) -> None:
        (self.device_code / "library.2.sm_75.cubin").unlink()
        self.assert_fault("has sm_75.cubin for only 1 of its 2 sources")
        for file in self.device_code.glob("*.ptx"):
            file.unlink()
        self.assert_fault("has no sm_120.ptx")


if __name__ == "__main__":
    unittest.main()
