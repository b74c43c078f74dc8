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
bare() { env -i PATH=/usr/bin:/bin "HOME=$scratch" "${graphics[@]}" "$tree/bin/kernelscope" "$@"; }
graphics=(${__EGL_VENDOR_LIBRARY_FILENAMES:+"__EGL_VENDOR_LIBRARY_FILENAMES=$__EGL_VENDOR_LIBRARY_FILENAMES"})

bare new fps --out mine.cpp
bare run fps --kernel mine.cpp --set points=2000 --quick --out run | tee table
grep -Eq 'mine .*identical' table
if [[ -e $tree/bin/kernelscope-gui ]]; then
  bare screenshot run --out window.png
  test -s window.png
fi

"$cmake" -S "$consumer" -B consumer "-DCMAKE_PREFIX_PATH=$tree" "$@" >/dev/null
"$cmake" --build consumer
test "$(env -i consumer/consumer)" = '0 2 3'
