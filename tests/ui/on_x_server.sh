#!/usr/bin/env bash
# Starts `kernelscope open` on an X server of its own: the window must stay up, on the run that it was given.
set -euo pipefail
kernelscope=$1

if ! command -v xvfb-run >/dev/null; then
  exec "$(dirname "$0")/../skip.sh" "xvfb-run is not installed"
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export KERNELSCOPE_RUNS=$scratch/runs
unset QT_QPA_PLATFORM WAYLAND_DISPLAY

"$kernelscope" run fps --set samples=64 --quick --out "$scratch/run" >/dev/null
status=0
# A server that resets after its last client signals xvfb-run, whose clean-up then fails with status 5.
xvfb-run --auto-servernum --server-args='-screen 0 1440x900x24 -noreset' \
  timeout 6 "$kernelscope" open "$scratch/run" --json >"$scratch/opened" || status=$?
if [[ $status != 124 ]]; then
  echo "the window ended by itself, with status $status"
  exit 1
fi
grep '"cases": 4' "$scratch/opened"
