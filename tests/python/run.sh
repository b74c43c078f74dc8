#!/usr/bin/env bash
# Usage: run.sh BUILD_DIR [PYTEST ARGS]. Tests the Python package in the build folder.
set -euo pipefail
python=${KERNELSCOPE_TEST_PYTHON:-python3}
if ! "$python" -c 'import importlib.util as u; exit(not all(map(u.find_spec, ("pytest", "safetensors", "torch"))))' 2>/dev/null; then
  exec "$(dirname "$0")/../skip.sh" "$python lacks torch, safetensors or pytest; KERNELSCOPE_TEST_PYTHON names another"
fi
export PYTHONPATH=$1/python PYTHONDONTWRITEBYTECODE=1 KERNELSCOPE_TEST_PROGRAM=$1/bin/kernelscope
exec "$python" -m pytest -q -rs -p no:cacheprovider "${@:2}"
