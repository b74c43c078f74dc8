"""Runs clang-tidy on C++ files, skipping each that has passed before with the same text, headers and flags.

Usage: tidy.py BUILD_DIR CACHE_DIR FILE...
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NEED_OUTSIDE_HEADERS = {"onnx": "ONNXRUNTIME_ROOT", "tensorrt": "TENSORRT_ROOT"}


def output_of(words: list[str]) -> str:
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def compile_commands(build: Path) -> dict[Path, list[str]]:
    """For each source, its compiler and flags, without those that name files to read or write."""
    commands: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        words = words[: words.index("-o")]
        # Clang cannot read GCC's precompiled headers. Without them, a file that lacks an include fails here.
        if "-Winvalid-pch" in words:
            start = words.index("-Winvalid-pch")
            del words[start : start + 3]
        source = Path(entry["file"])
        if source.parent.name == "Unity":
            commands |= {Path(path): words for path in re.findall(r'#include "(.*)"', source.read_text())}
        else:
            commands[source] = words
    return commands


def system_includes(compiler: str) -> list[str]:
    """Gives clang the standard library that the build's own compiler uses."""
    sysroot = output_of([compiler, "-print-sysroot"]).strip()
    install = Path(output_of([compiler, "-print-libgcc-file-name"]).strip()).parent
    return [
        f"--sysroot={sysroot}",
        f"--target={output_of([compiler, '-dumpmachine']).strip()}",
        f"--gcc-install-dir={install}",
    ]


def fingerprint(source: Path, command: list[str], settings: str) -> str:
    """Covers the bytes of our own files, comments too, and the size and age of the libraries' headers."""
    rule = output_of([*command, "-M", str(source)]).replace("\\\n", "")
    digest = hashlib.sha256((settings + " ".join(command)).replace(str(ROOT), "").encode())
    for path in map(Path, shlex.split(rule)[1:]):
        if path.is_relative_to(ROOT):
            digest.update(path.read_bytes())
        else:
            digest.update(f"{path} {path.stat().st_size} {path.stat().st_mtime}".encode())
    return digest.hexdigest()


def check(source: Path, command: list[str], settings: str, cache: Path) -> bool:
    passed = cache / fingerprint(source, command, settings)
    if passed.exists():
        return True
    flags = [*command[1:], *system_includes(command[0])]
    words = ["clang-tidy", "--quiet", str(source), "--", *flags]
    result = subprocess.run(words, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        passed.touch()
    else:
        print(f"{source}:\n{result.stdout}{result.stderr}", file=sys.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build, cache, *sources = (Path(argument).resolve() for argument in sys.argv[1:])
    cache.mkdir(parents=True, exist_ok=True)
    commands = compile_commands(build)
    settings = (
        output_of(["clang-tidy", "--version"]).split("Host CPU")[0] + (ROOT / ".clang-tidy").read_text()
    )

    # A file that only another flavour builds borrows the flags of a neighbour.
    in_folder = {path.parent: command for path, command in commands.items() if path.suffix == ".cpp"}
    for folder in sorted({source.parent for source in sources} - in_folder.keys()):
        if folder.name not in NEED_OUTSIDE_HEADERS:
            sys.exit(f"clang-tidy: nothing in {folder} is built")
        variable = NEED_OUTSIDE_HEADERS[folder.name]
        print(f"clang-tidy: skipped {folder.relative_to(ROOT)}, which needs {variable}", file=sys.stderr)
        sources = [source for source in sources if source.parent != folder]

    def command_for(source: Path) -> list[str]:
        return commands.get(source) or in_folder[source.parent]

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda source: check(source, command_for(source), settings, cache), sources))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean", file=sys.stderr)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
