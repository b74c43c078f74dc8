# Defines ks_libtorch from the libtorch that CMAKE_PREFIX_PATH leads to: conda's, a wheel's or the zip's.
#
# find_package(Torch) would take over the CUDA flags and architectures, and refuse a CUDA libtorch on a
# machine without nvcc. Only its folder is used.
find_path(Torch_DIR TorchConfig.cmake PATH_SUFFIXES share/cmake/Torch Torch)
if(NOT Torch_DIR)
  message(FATAL_ERROR "libtorch is not found. Add it to CMAKE_PREFIX_PATH; for a PyTorch wheel that is\n"
    "  python3 -c 'import torch; print(torch.utils.cmake_prefix_path)'")
endif()
get_filename_component(torch_root "${Torch_DIR}/../../.." ABSOLUTE)

find_library(KS_TORCH_CPU_LIBRARY torch_cpu PATHS "${torch_root}/lib" NO_DEFAULT_PATH REQUIRED)
find_library(KS_C10_LIBRARY c10 PATHS "${torch_root}/lib" NO_DEFAULT_PATH REQUIRED)
find_library(KS_TORCH_CUDA_LIBRARY torch_cuda PATHS "${torch_root}/lib" NO_DEFAULT_PATH)
find_library(KS_C10_CUDA_LIBRARY c10_cuda PATHS "${torch_root}/lib" NO_DEFAULT_PATH)

add_library(ks_libtorch INTERFACE)
target_include_directories(ks_libtorch SYSTEM INTERFACE
  "${torch_root}/include" "${torch_root}/include/torch/csrc/api/include")
target_link_libraries(ks_libtorch INTERFACE "${KS_TORCH_CPU_LIBRARY}" "${KS_C10_LIBRARY}")
# libtorch_cuda refers to the driver's libraries, which a build machine need not have.
target_link_options(ks_libtorch INTERFACE "LINKER:--allow-shlib-undefined")
