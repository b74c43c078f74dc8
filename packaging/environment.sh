# shellcheck shell=bash
# Functions that make conda-forge environments and build in them. Everything they say goes to standard error.

KS_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
KS_HOME=${KERNELSCOPE_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/kernelscope}
KS_BUILD=${KERNELSCOPE_BUILD:-$KS_ROOT/build}

# The drivers that CUDA 13 and 12 need, and Turing.
KS_LEAST_DRIVER=580
KS_LEAST_DRIVER_12=525
KS_LEAST_CAPABILITY=75
KS_MICROMAMBA_RELEASE=${KERNELSCOPE_MICROMAMBA_URL:-https://github.com/mamba-org/micromamba-releases/releases/latest/download}

say() { printf 'kernelscope: %s\n' "$*" >&2; }

die() {
  local code=$1
  shift
  say "$@"
  exit "$code"
}

# Prints cuda, cuda12 or cpu, and says why.
choose_flavor() {
  local flavor=cpu why gpu driver capability
  if [[ -n ${KERNELSCOPE_FLAVOR:-} ]]; then
    [[ $KERNELSCOPE_FLAVOR =~ ^(cuda|cuda12|cpu)$ ]] ||
      die 2 "KERNELSCOPE_FLAVOR must be cuda, cuda12 or cpu, not '$KERNELSCOPE_FLAVOR'"
    flavor=$KERNELSCOPE_FLAVOR why="KERNELSCOPE_FLAVOR says so"
  elif ! gpu=$(nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null) ||
    [[ ! $gpu =~ ^([0-9]+)[0-9.]*(,\ *([0-9]+)\.([0-9]))? ]]; then
    why="no working NVIDIA driver was found"
  else
    driver=${BASH_REMATCH[1]} capability=${BASH_REMATCH[3]}${BASH_REMATCH[4]}
    if ((driver < KS_LEAST_DRIVER_12)); then
      why="the NVIDIA driver is $driver, and CUDA 12 needs $KS_LEAST_DRIVER_12"
    elif ((${capability:-$KS_LEAST_CAPABILITY} < KS_LEAST_CAPABILITY)); then
      why="the GPU is sm_$capability, and the kernels need sm_$KS_LEAST_CAPABILITY"
    elif ((driver < KS_LEAST_DRIVER)); then
      flavor=cuda12 why="the NVIDIA driver is $driver, and CUDA 13 needs $KS_LEAST_DRIVER"
    else
      flavor=cuda why="NVIDIA driver $driver supports it"
    fi
  fi
  say "using the $flavor flavour: $why"
  echo "$flavor"
}

# Prints the compute capabilities of the GPUs that the kernels can run on, as TORCH_CUDA_ARCH_LIST has them; or
# nothing if one is too new for nvcc, and so needs the PTX of a build for all.
present_architectures() {
  local capability found=''
  while read -r capability; do
    if [[ $capability =~ ^[0-9]+\.[0-9]$ && ";$found;" != *";$capability;"* ]] &&
      ((${capability/./} >= KS_LEAST_CAPABILITY)); then
      nvcc --list-gpu-code | grep -x "sm_${capability/./}" >/dev/null || return 0
      found+=${found:+;}$capability
    fi
  done < <(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null)
  echo "$found"
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$2" "$1"
  elif command -v wget >/dev/null; then
    wget --quiet --output-document "$2" "$1"
  else
    die 3 "curl or wget is needed to fetch micromamba"
  fi
}

# The download gets its name, and may be run, only once its checksum has matched.
fetch_micromamba() {
  local target=$1 machine url expected actual
  machine=$(uname -m)
  url=$KS_MICROMAMBA_RELEASE/micromamba-linux-${machine/x86_64/64}
  say "no micromamba, mamba or conda was found; fetching $url"
  mkdir -p "$(dirname "$target")"
  if ! download "$url" "$target.partial" || ! download "$url.sha256" "$target.sha256"; then
    rm -f "$target.partial" "$target.sha256"
    die 3 "cannot fetch $url and its checksum; install micromamba, mamba or conda, and try again"
  fi
  expected=$(<"$target.sha256")
  actual=$(sha256sum <"$target.partial")
  rm -f "$target.sha256"
  if [[ ${expected:0:64} != "${actual:0:64}" ]]; then
    rm -f "$target.partial"
    die 3 "the checksum of $url is ${actual:0:64}, not ${expected:0:64}; it was not run"
  fi
  chmod +x "$target.partial"
  mv "$target.partial" "$target"
}

# Prints the path of a program that can create environments.
find_installer() {
  local name
  for name in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" "$KS_HOME/bin/micromamba"; do
    type -P "$name" && return
  done
  fetch_micromamba "$KS_HOME/bin/micromamba"
  echo "$KS_HOME/bin/micromamba"
}

# ensure_environment NAME LIST...: makes $KS_HOME/env-NAME hold the packages of environments/LIST.txt.
# A changed list makes it anew: installing into an old one can swap the CUDA libtorch for the CPU one.
ensure_environment() (
  local prefix=$KS_HOME/env-$1 list installer spec specs=() packages=() wheels=()
  shift
  for list in "$@"; do
    mapfile -t -O "${#specs[@]}" specs < <(grep -v '^\(#\|$\)' "$KS_ROOT/packaging/environments/$list.txt")
  done
  mkdir -p "$KS_HOME"
  exec 9>"$prefix.lock"
  if command -v flock >/dev/null; then flock 9; fi
  [[ -f $prefix/.specs && $(<"$prefix/.specs") == "${specs[*]}" ]] && return

  installer=$(find_installer) || exit
  say "installing $prefix with $installer; the first time takes some minutes"
  rm -rf "$prefix"
  for spec in "${specs[@]}"; do
    if [[ $spec == pip:* ]]; then wheels+=("${spec#pip:}"); else packages+=("$spec"); fi
  done
  # The override lets the cuda flavour solve on a machine with no driver.
  CONDA_OVERRIDE_CUDA=13.2 "$installer" create --yes --prefix "$prefix" --override-channels \
    --channel conda-forge "${packages[@]}" >&2 </dev/null || die 3 "installing $prefix failed"
  if ((${#wheels[@]} > 0)); then
    PIP_REQUIRE_VIRTUALENV=false "$prefix/bin/python" -I -m pip install --no-user --no-cache-dir \
      --root-user-action=ignore "${wheels[@]}" >&2 </dev/null || die 3 "installing ${wheels[*]} into $prefix failed"
    # A wheel would load the system's libstdc++, which may be older than what the environment's compiler needs.
    echo 'import ctypes, sys; ctypes.CDLL(sys.prefix + "/lib/libstdc++.so.6")' \
      >"$("$prefix/bin/python" -I -c 'import site; print(site.getsitepackages()[0])')/libstdcxx.pth"
  fi
  echo "${specs[*]}" >"$prefix/.specs"
)

# use_only PREFIX: makes this shell compile with that environment's tools and ccache, and with none of the user's flags.
use_only() {
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LIBRARY_PATH CPATH CUDA_HOME CUDA_PATH NVCC_PREPEND_FLAGS
  # CMake asks Python for its PyTorch, which must be the environment's and not one of the user's.
  unset PYTHONPATH PYTHONHOME
  export PYTHONNOUSERSITE=1
  export PATH=$1/bin:$PATH CCACHE_DIR=${CCACHE_DIR:-$KS_HOME/ccache} CCACHE_BASEDIR=$KS_ROOT CCACHE_NOHASHDIR=1
  # Without the sloppiness, ccache passes over every file that uses precompiled headers. Its depend mode saves a
  # run of the preprocessor.
  export CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

# Prints how many compilers to run at once. One can take 2 GB on libtorch's headers.
job_count() {
  awk -v cores="$(nproc)" '/^MemTotal/ { n = int($2 / 2e6); print (n < 1 ? 1 : n < cores ? n : cores) }' /proc/meminfo
}

# build FLAVOR [TARGET...]: configures $KS_BUILD if it is new or was for another flavour or other GPUs, and builds
# what changed. Unless architectures are named, they are those of the GPUs present, or with none, all.
# The environment is never activated: its compilers need nothing from that, and neither may the programs.
build() (
  local flavor=$1 prefix=$KS_HOME/env-$1 lists=(common "$1") tools
  shift
  if [[ $flavor == cuda* ]]; then lists+=(toolkit); fi
  ensure_environment "$flavor" "${lists[@]}" || exit
  tools=$prefix/bin/$(uname -m)-conda-linux-gnu
  use_only "$prefix"

  local options=(
    -G Ninja "-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_C_COMPILER=$tools-gcc" "-DCMAKE_CXX_COMPILER=$tools-g++"
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "-DCMAKE_BUILD_RPATH=$prefix/lib"
    "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed,-rpath-link,$prefix/lib"
    "-DPython_EXECUTABLE=$prefix/bin/python" -DKERNELSCOPE_GUI=ON -DKERNELSCOPE_TESTS=ON
    "-DKERNELSCOPE_WERROR=${KERNELSCOPE_WERROR:-OFF}"
  )
  if [[ $flavor == cuda* ]]; then
    options+=(-DKERNELSCOPE_CUDA=ON "-DCMAKE_CUDA_COMPILER=$prefix/bin/nvcc" "-DCMAKE_CUDA_HOST_COMPILER=$tools-g++"
      -DCMAKE_CUDA_COMPILER_LAUNCHER=ccache)
    export TORCH_CUDA_ARCH_LIST=${TORCH_CUDA_ARCH_LIST:-$(present_architectures)}
  else
    options+=(-DKERNELSCOPE_CUDA=OFF)
  fi

  local wanted
  wanted="$KS_ROOT ${ONNXRUNTIME_ROOT:-} ${TENSORRT_ROOT:-} ${CUDAARCHS:-} ${TORCH_CUDA_ARCH_LIST:-} ${options[*]} $(<"$prefix/.specs")"
  if [[ ! -f $KS_BUILD/.configured || $(<"$KS_BUILD/.configured") != "$wanted" ]]; then
    cmake --fresh -S "$KS_ROOT" -B "$KS_BUILD" "${options[@]}" >&2 || die 3 "configuring the build failed"
    echo "$wanted" >"$KS_BUILD/.configured"
  fi
  ninja -C "$KS_BUILD" -j "$(job_count)" "$@" >&2 </dev/null || die 3 "the build failed"
)
