# Defines ks_torch from the libtorch that CMAKE_PREFIX_PATH leads to, or else from Python's: conda's, a wheel's or the zip's.
#
# find_package(Torch) would take over the CUDA flags and architectures, and refuse a CUDA libtorch on a
# machine without nvcc. Only its folder is used.
find_package(Python QUIET COMPONENTS Interpreter)
if(Python_FOUND)
  # Python looks in its current folder first, so that is one with no `torch` in it.
  execute_process(COMMAND "${Python_EXECUTABLE}" -c
    "import importlib.util; print(importlib.util.find_spec('torch').submodule_search_locations[0])"
    WORKING_DIRECTORY "${CMAKE_CURRENT_LIST_DIR}"
    OUTPUT_VARIABLE python_torch OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(SKBUILD AND NOT python_torch)
  message(FATAL_ERROR "kernelscope is built against your own PyTorch. Install that first, and then use\n"
    "  pip install --no-build-isolation .")
elseif(SKBUILD)
  list(PREPEND CMAKE_PREFIX_PATH "${python_torch}")
elseif(python_torch)
  list(APPEND CMAKE_PREFIX_PATH "${python_torch}")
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

file(STRINGS "${Torch_DIR}/TorchConfigVersion.cmake" KS_TORCH_VERSION REGEX "^set.PACKAGE_VERSION \"")
string(REGEX MATCH "[0-9.]+" KS_TORCH_VERSION "${KS_TORCH_VERSION}")

# Python kernels need the very libtorch that the worker is built against, so KS_PYTHON is blank if Python has another.
if(python_torch)
  file(REAL_PATH "${python_torch}/lib/libc10.so" python_c10)
  file(REAL_PATH "${KS_C10_LIBRARY}" linked_c10)
  if(python_c10 STREQUAL linked_c10)
    set(KS_PYTHON "${Python_EXECUTABLE}")
  endif()
endif()

add_library(ks_torch INTERFACE)
target_include_directories(ks_torch SYSTEM INTERFACE
  "${torch_root}/include" "${torch_root}/include/torch/csrc/api/include")
target_link_libraries(ks_torch INTERFACE "${KS_TORCH_CPU_LIBRARY}" "${KS_C10_LIBRARY}")
# libtorch_cuda refers to the driver's libraries, which a build machine need not have.
target_link_options(ks_torch INTERFACE "LINKER:--allow-shlib-undefined")
