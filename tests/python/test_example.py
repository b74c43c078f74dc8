import re
import subprocess
import sys
from pathlib import Path

import pytest


def test_both_forms_of_pointnet_learn_alike(device):
    script = Path(__file__).parents[2] / "examples/pointnet2/train.py"
    words = [sys.executable, script, "--device", device, "--points", "256"]
    output = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    ours, plain = ([float(n) for n in found] for found in re.findall(r"loss (\S+) to (\S+), \S+ ms", output))
    assert ours[0] == pytest.approx(plain[0], abs=1e-3)
    assert ours[1] == pytest.approx(plain[1], abs=0.02)
    assert ours[1] < 0.5 * ours[0]
