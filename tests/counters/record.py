"""Makes the files in recorded/ from runs of examples/bottlenecks with `--sweep MENDED=0,1 --ncu`.

Usage: record.py RUN...
"""

import json
import sys
from pathlib import Path

KEPT = [
    "op",
    "variant",
    "device",
    "params",
    "group",
    "verdict",
    "timings",
    "empty_kernel_ms",
    "gpu_work",
    "counters",
    "work",
]


def without_folder(path):
    return (
        "/examples/" + Path(path).name
        if "/bottlenecks/" in path
        else "/usr/include/" + Path(path).name
        if path
        else ""
    )


def record(run, case):
    listing = json.loads((run / case["counters"]["listing"]).read_text())
    listing["files"] = [without_folder(path) for path in listing["files"]]
    listing["sources"] = {
        without_folder(path): text for path, text in listing["sources"].items() if "/bottlenecks/" in path
    }
    kept = {key: case[key] for key in KEPT}
    for key in ("report", "listing", "hot_lines"):
        kept["counters"].pop(key)
    state = "mended" if case["build"]["constants"]["MENDED"] == "1" else "flawed"
    path = Path(__file__).parent / "recorded" / f"{case['build']['kernel']}-{state}.json"
    path.write_text(json.dumps({"case": kept, "listing": listing}, separators=(",", ":")) + "\n")


for folder in map(Path, sys.argv[1:]):
    for line in (folder / "cases.jsonl").read_text().splitlines():
        if "build" in (row := json.loads(line)):
            record(folder, row)
