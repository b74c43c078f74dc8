cmake_minimum_required(VERSION 3.25)
project(KernelScope VERSION 0.1.0 LANGUAGES C CXX)

set(KERNELSCOPE_CUDA AUTO CACHE STRING "Build the CUDA variants: ON, OFF, or AUTO where nvcc and a CUDA libtorch are found")
set(KERNELSCOPE_GUI AUTO CACHE STRING "Build the window: ON, OFF, or AUTO where Qt 6, VTK and Qwt are found")
set(KERNELSCOPE_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO where GoogleTest is found")
set(KERNELSCOPE_ONNXRUNTIME AUTO CACHE STRING "Build the ops for ONNX Runtime: ON, OFF, or AUTO where its headers are found")
set(KERNELSCOPE_TENSORRT AUTO CACHE STRING "Build the TensorRT plugins: ON, OFF, or AUTO where its headers and nvcc are found")
option(KERNELSCOPE_PROGRAMS "Build the workbench. Without it, only the libraries for models are built" ON)
option(KERNELSCOPE_BINARY_WHEEL "Build the ops for other machines. packaging/wheel sets it" OFF)
option(KERNELSCOPE_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

include(packaging/cmake/compile_time.cmake)
include(packaging/cmake/folders.cmake)
include(packaging/cmake/kernel_dependencies.cmake)
if(KERNELSCOPE_PROGRAMS)
  include(packaging/cmake/required_libraries.cmake)
endif()
if(KERNELSCOPE_PROGRAMS)
  include(packaging/cmake/program_dependencies.cmake)
endif()

# An installed tree finds its own libraries wherever it is moved to, and the others where they were. The build has
# the same paths, or CMake would pad its own with empty ones, which load libraries from the current folder.
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib" ${CMAKE_BUILD_RPATH} ${CMAKE_INSTALL_RPATH})
if(SKBUILD)
  # A wheel first tries the libtorch of the environment that it is in. pip's lies beside it, and conda's further up.
  file(REAL_PATH "${python_torch}" beside)
  cmake_path(REPLACE_FILENAME beside kernelscope/lib)
  file(RELATIVE_PATH to_libtorch "${beside}" "${torch_root}/lib")
  list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${to_libtorch}")
endif()
# CMake leaves out link paths inside the source, where a virtual environment often is.
if(Torch_DIR)
  list(APPEND CMAKE_INSTALL_RPATH "${torch_root}/lib")
endif()
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON CACHE BOOL "Installed programs look for libraries where they were linked")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# The folder from which the Python package tells its user to build it again.
set(KS_SOURCE "${PROJECT_SOURCE_DIR}")
if(KERNELSCOPE_BINARY_WHEEL)
  include(packaging/cmake/binary_wheel.cmake)
endif()

# What every target of ours is compiled with. Line information holds the sources' paths, so a binary wheel has none.
set(line_information "$<$<NOT:$<BOOL:${KERNELSCOPE_BINARY_WHEEL}>>:-lineinfo>")
add_library(ks_options INTERFACE)
target_include_directories(ks_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_compile_options(ks_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-pthread;-Wall;-Wextra;$<$<BOOL:${KERNELSCOPE_WERROR}>:-Werror>>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${line_information};$<$<BOOL:${KERNELSCOPE_WERROR}>:-Werror=all-warnings>>")

# Where the Python package lies, from the folder that holds bin and lib. In a wheel, it is that folder.
if(SKBUILD)
  set(KS_PYTHON_PACKAGE .)
else()
  set(KS_PYTHON_PACKAGE share/kernelscope/python/kernelscope)
endif()

add_subdirectory(kernels)
if(NOT KERNELSCOPE_PROGRAMS)
  return()
endif()
add_subdirectory(profiling)
if(KS_GUI)
  add_subdirectory(ui)
endif()
add_subdirectory(app)
# Everything that `cmake --install` needs, without the tests.
add_custom_target(product)
foreach(target kernelscope kernelscope-worker kernelscope-gui
    kernelscope_kernels kernelscope_torch kernelscope_onnxruntime kernelscope_tensorrt)
  if(TARGET ${target})
    add_dependencies(product ${target})
  endif()
endforeach()
if(KS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
