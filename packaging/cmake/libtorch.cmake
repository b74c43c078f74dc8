# Defines ks_torch from the libtorch that CMAKE_PREFIX_PATH leads to: conda's, a wheel's or the zip's.
#
# find_package(Torch) would take over the CUDA flags and architectures, and refuse a CUDA libtorch on a
# machine without nvcc. Only its folder is used.
if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import torch; print(torch.utils.cmake_prefix_path)"
    OUTPUT_VARIABLE torch_prefix OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed ERROR_VARIABLE why)
  if(failed)
    message(FATAL_ERROR "kernelscope is built against your own PyTorch. Install that first, and then use\n"
      "  pip install --no-build-isolation .\n${why}")
  endif()
  list(PREPEND CMAKE_PREFIX_PATH "${torch_prefix}")
endif()
find_path(Torch_DIR TorchConfig.cmake PATH_SUFFIXES share/cmake/Torch Torch)
if(NOT Torch_DIR AND NOT KERNELSCOPE_PROGRAMS)
  message(STATUS "KernelScope: no torch ops; not found: libtorch")
  return()
elseif(NOT Torch_DIR)
  message(FATAL_ERROR "libtorch is not found. Add it to CMAKE_PREFIX_PATH; for a PyTorch wheel that is\n"
    "  python3 -c 'import torch; print(torch.utils.cmake_prefix_path)'")
endif()
# In conda's PyTorch, that folder is a link into the environment, where the headers are.
file(REAL_PATH "${Torch_DIR}" torch_root)
get_filename_component(torch_root "${torch_root}/../../.." ABSOLUTE)

find_library(KS_TORCH_CPU_LIBRARY torch_cpu PATHS "${torch_root}/lib" NO_DEFAULT_PATH REQUIRED)
find_library(KS_C10_LIBRARY c10 PATHS "${torch_root}/lib" NO_DEFAULT_PATH REQUIRED)
find_library(KS_TORCH_CUDA_LIBRARY torch_cuda PATHS "${torch_root}/lib" NO_DEFAULT_PATH)
find_library(KS_C10_CUDA_LIBRARY c10_cuda PATHS "${torch_root}/lib" NO_DEFAULT_PATH)
if(NOT EXISTS "${torch_root}/include/torch/csrc/stable/device.h")
  message(FATAL_ERROR "The libtorch in ${torch_root} is too old; KernelScope needs 2.10 or later")
endif()

add_library(ks_torch INTERFACE)
target_include_directories(ks_torch SYSTEM INTERFACE
  "${torch_root}/include" "${torch_root}/include/torch/csrc/api/include")
target_link_libraries(ks_torch INTERFACE "${KS_TORCH_CPU_LIBRARY}" "${KS_C10_LIBRARY}")
# libtorch_cuda refers to the driver's libraries, which a build machine need not have.
target_link_options(ks_torch INTERFACE "LINKER:--allow-shlib-undefined")
