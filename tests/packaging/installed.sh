#!/usr/bin/env bash
# Usage: installed.sh CMAKE BUILD_DIR [CONFIGURE OPTIONS]
# Installs the build, moves the tree, and uses it from elsewhere with an empty environment.
set -euo pipefail
cmake=$1 build=$2
shift 2
consumer=$(cd "$(dirname "$0")/consumer" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$cmake" --install "$build" --prefix "$scratch/first" >/dev/null
mv first 'moved tree'
tree="$scratch/moved tree"
bare() { env -i PATH=/usr/bin:/bin "HOME=$scratch" "${variables[@]}" "$tree/bin/kernelscope" "$@"; }
variables=(${__EGL_VENDOR_LIBRARY_FILENAMES:+"__EGL_VENDOR_LIBRARY_FILENAMES=$__EGL_VENDOR_LIBRARY_FILENAMES"})

bare new fps --out mine.cpp
bare run fps --kernel mine.cpp --set points=2000 --quick --out run | tee table
grep -Eq 'mine .*identical' table

cat >problem.py <<'END'
import torch
class Model(torch.nn.Module):
    def forward(self, x): return torch.relu(x)
def get_inputs(): return [torch.randn(64)]
def get_init_inputs(): return []
END
cat >solution.py <<'END'
import os, kernelscope, torch
assert os.path.realpath(kernelscope.__file__).startswith(os.path.realpath(os.environ["HOME"]) + "/moved tree/")
class ModelNew(torch.nn.Module):
    def forward(self, x): return x.clamp_min(0)
END
# A PyTorch of the user's must not take the place of the one that the worker is built against.
mkdir -p other/torch
echo 'raise ImportError("another PyTorch")' >other/torch/__init__.py
variables+=("PYTHONPATH=$scratch/other")
if bare run problem.py --kernel solution.py --quick --no-stress --out python-run 2>errors | tee table; then
  grep -Eq 'solution .*identical' table
else
  cat errors
  grep -q 'built against a libtorch that no Python has' errors
fi

if [[ -e $tree/bin/kernelscope-gui ]]; then
  bare screenshot run --out window.png
  test -s window.png
fi

"$cmake" -S "$consumer" -B consumer "-DCMAKE_PREFIX_PATH=$tree" "$@" >/dev/null
"$cmake" --build consumer
test "$(env -i consumer/consumer)" = '0 2 3'
