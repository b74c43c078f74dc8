"""Checks an unpacked binary wheel for what auditwheel does not, and prints one line for each fault.

It needs cuobjdump on PATH, and readelf there or in $READELF.
"""

import argparse
import collections
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

TORCH_LIBRARY = "libkernelscope_torch.so"
CUDA_LIBRARIES = (TORCH_LIBRARY, "libkernelscope_kernels.so")
LIBRARIES = (*CUDA_LIBRARIES, "libkernelscope_onnxruntime.so")
#: What every machine has on which PyTorch runs, with or without a GPU.
ALWAYS_PRESENT = re.compile(
    r"(ld-linux-x86-64|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|gomp|torch_cpu))\.so(\.\d+)?"
)
#: A mangled name that involves one of libtorch's C++ namespaces. Its stable interface is all in C.
UNSTABLE_SYMBOL = re.compile(r"_Z\w*?(?<!\d)(3c10|2at|5torch)\d")


def linking_faults(library: Path) -> Iterator[str]:
    readelf = os.environ.get("READELF", "readelf")
    text = subprocess.check_output([readelf, "--wide", "--dynamic", "--dyn-syms", library], text=True)
    for needed in re.findall(r"\(NEEDED\).*\[(.*)\]", text):
        if not ALWAYS_PRESENT.fullmatch(needed):
            yield f"needs {needed}, which a machine with PyTorch may lack"
    for search_path in re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", text):
        for folder in search_path.split(":"):
            if not folder.startswith("$ORIGIN"):
                yield f"looks for libraries in '{folder}', which is not relative to $ORIGIN"
    imported = re.findall(r" UND (\w+)", text)
    for symbol in filter(UNSTABLE_SYMBOL.match, imported):
        yield f"uses {symbol}, which is not in PyTorch's stable interface"
    if library.name == TORCH_LIBRARY and "__cxa_throw" not in imported:
        yield "does not throw its exceptions through the libstdc++ that PyTorch catches them with"


def path_faults(file: Path, build_folders: Sequence[str]) -> Iterator[str]:
    content = file.read_bytes()
    for folder in build_folders:
        if re.search(rb"(?<![\w.])" + re.escape(os.fsencode(folder)) + rb"(?![\w.-])", content):
            yield f"holds the path {folder}"


def device_code_faults(
    library: Path, architectures: Sequence[int], build_folders: Sequence[str]
) -> Iterator[str]:
    """The device code is compressed, so it is searched for paths once it has been extracted."""
    with tempfile.TemporaryDirectory() as scratch:
        # cuobjdump fails if there is none of a kind, which the counts below report.
        for option in ("--extract-elf", "--extract-ptx"):
            subprocess.run(
                ["cuobjdump", option, "all", library.resolve()], cwd=scratch, stdout=subprocess.DEVNULL
            )
        files = list(Path(scratch).iterdir())
        found = {fault for file in files for fault in path_faults(file, build_folders)}
    yield from (f"{fault} in its device code" for fault in sorted(found))

    counts = collections.Counter(".".join(file.name.split(".")[-2:]) for file in files)
    sources = max(counts.values(), default=0)
    for kind in [*(f"sm_{each}.cubin" for each in architectures), f"sm_{max(architectures)}.ptx"]:
        if counts[kind] == 0:
            yield f"has no {kind}"
        elif counts[kind] < sources:
            yield f"has {kind} for only {counts[kind]} of its {sources} sources"


def faults(root: Path, architectures: Sequence[int], build_folders: Sequence[str]) -> Iterator[str]:
    expected = [root / "kernelscope" / "lib" / name for name in LIBRARIES]
    yield from (f"{each.relative_to(root)} is missing" for each in expected if not each.is_file())
    for file in sorted(filter(Path.is_file, root.rglob("*"))):
        found = list(path_faults(file, build_folders))
        if file in expected:
            found += linking_faults(file)
            if file.name in CUDA_LIBRARIES:
                found += device_code_faults(file, architectures, build_folders)
        elif ".so" in file.suffixes:
            found.append("is not one of the wheel's libraries; link it statically, or not at all")
        yield from (f"{file.relative_to(root)} {fault}" for fault in found)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the unpacked wheel")
    parser.add_argument("--architectures", type=int, nargs="+", required=True, help="such as 75 90")
    parser.add_argument("--build-folders", nargs="+", required=True, help="paths that no file may hold")
    arguments = parser.parse_args()
    found = list(faults(arguments.folder, arguments.architectures, arguments.build_folders))
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
