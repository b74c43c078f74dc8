# The application, for rattler-build. docs/building.md has the command.
context:
  cuda: ${{ flavor == "cuda" }}

package:
  name: kernelscope
  version: 0.1.0

source:
  path: ../..

build:
  string: ${{ flavor }}_0
  script:
    - >-
      cmake -G Ninja -B package $CMAKE_ARGS -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DKERNELSCOPE_TOOLS_PREFIX="$PREFIX" -DPython_EXECUTABLE="$PREFIX/bin/python"
      -DKERNELSCOPE_GUI=ON -DKERNELSCOPE_TESTS=OFF -DKERNELSCOPE_CUDA=${{ "ON" if cuda else "OFF" }}
    - cmake --build package --parallel "$CPU_COUNT"
    - cmake --install package --strip

requirements:
  build:
    - gxx_linux-64 14.*
    - sysroot_linux-64 2.34.*
    - cmake
    - ninja
    - if: cuda
      then: [cuda-nvcc_linux-64, cuda-version 12.9.*]
  host:
    - vtk 9.6.*
    - tbb-devel
    - qt6-main 6.10.2.*
    - qwt ==6.3.0 h2e06fe7_5
    - cli11
    - nlohmann_json
    - fmt
    - libsqlite
    - libpng
    - libjpeg-turbo
    - zlib
    - laszip
    - libtiff
    - openssl
    - libiconv
    - hdf5
    - libarrow
    - libparquet
    - libwebp-base
    - yaml-cpp
    - pugixml
    - cuda-nvtx-dev
    - python 3.13.*
    - if: cuda
      then:
        - pytorch ==2.10.0 cuda129*
        - cuda-version 12.9.*
        - cuda-cudart-dev
        - cuda-cudart-static
        - cuda-cupti-dev
        - cuda-nvml-dev
      else: pytorch ==2.10.0 cpu*
  run:
    - __glibc >=2.34
    - qwt ==6.3.0 h2e06fe7_5
    - ${{ pin_compatible("laszip", upper_bound="x.x") }}
    - pygments
    # For the user's own kernels.
    - gxx 14.*
    - ninja
    - python 3.13.*
    - numpy
    - safetensors
    - if: cuda
      then:
        - pytorch ==2.10.0 cuda129*
        - triton
        - cuda-nvcc
        - cuda-nvdisasm
        # PyTorch's CUDA headers include theirs.
        - libcublas-dev
        - libcusparse-dev
        - libcusolver-dev
      else: pytorch ==2.10.0 cpu*
  ignore_run_exports:
    # Only their headers are used.
    from_package: [cuda-nvtx-dev, cuda-nvml-dev]

tests:
  - script:
      - kernelscope new fps --out mine.cpp
      - kernelscope run fps --kernel mine.cpp --set points=2000 --quick --out run
      - kernelscope report run --out report.md
      - kernelscope list --python python

about:
  summary: A workbench for CUDA operators on point clouds and stereo
