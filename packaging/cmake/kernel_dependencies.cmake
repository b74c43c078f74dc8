# Finds what the kernels and their bindings need, and sets KS_CUDA, KS_ONNXRUNTIME and KS_TENSORRT.

# Sets KS_<part> from the option KERNELSCOPE_<part> and the names of what is missing for it.
function(ks_decide part)
  list(JOIN ARGN ", " missing)
  set(KS_${part} OFF PARENT_SCOPE)
  if(NOT KERNELSCOPE_${part})
    message(STATUS "KernelScope: ${part} is off, as asked")
  elseif(NOT missing)
    set(KS_${part} ON PARENT_SCOPE)
  elseif(KERNELSCOPE_${part} STREQUAL "AUTO")
    message(STATUS "KernelScope: ${part} is off; not found: ${missing}")
  else()
    message(FATAL_ERROR "KERNELSCOPE_${part} is on, but these are not found: ${missing}")
  endif()
endfunction()

find_package(OpenMP REQUIRED COMPONENTS CXX)
include("${CMAKE_CURRENT_LIST_DIR}/libtorch.cmake")

set(missing "")
if(KERNELSCOPE_CUDA)
  include(CheckLanguage)
  # The torch ops link no CUDA library of PyTorch's, so a binary wheel is built against one for the CPU.
  if(Torch_DIR AND NOT KS_TORCH_CUDA_LIBRARY AND NOT KERNELSCOPE_BINARY_WHEEL)
    list(APPEND missing "a libtorch built with CUDA")
  else()
    # Left to itself nvcc takes the g++ on PATH, whose libstdc++ may be older than the C++ compiler's.
    set(host "${CMAKE_CXX_COMPILER}")
    if(CMAKE_CUDA_HOST_COMPILER)
      set(host "${CMAKE_CUDA_HOST_COMPILER}")
    endif()
    check_language(CUDA)
    # After that check, which may clear it. $CUDAHOSTCXX still comes first.
    set(CMAKE_CUDA_HOST_COMPILER "${host}")
    if(NOT CMAKE_CUDA_COMPILER)
      list(APPEND missing nvcc)
    endif()
  endif()
endif()
ks_decide(CUDA ${missing})
if(KS_CUDA)
  include("${CMAKE_CURRENT_LIST_DIR}/cuda_architectures.cmake")
  enable_language(CUDA)
  # One runtime for our kernels and libtorch's, so that they share the current device and its errors.
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  find_package(CUDAToolkit REQUIRED)
endif()
if(KS_CUDA AND Torch_DIR AND KS_TORCH_CUDA_LIBRARY)
  target_link_libraries(ks_torch INTERFACE
    "-Wl,--push-state,--no-as-needed" "${KS_TORCH_CUDA_LIBRARY}" "-Wl,--pop-state"
    "${KS_C10_CUDA_LIBRARY}" CUDA::cudart)
endif()

# Neither binding links its runtime, so headers are enough.
set(missing "")
find_path(KS_ONNXRUNTIME_INCLUDE_DIR onnxruntime_cxx_api.h HINTS "$ENV{ONNXRUNTIME_ROOT}"
  PATH_SUFFIXES include onnxruntime include/onnxruntime onnxruntime/core/session include/onnxruntime/core/session)
if(NOT KS_ONNXRUNTIME_INCLUDE_DIR)
  list(APPEND missing "ONNX Runtime's headers")
endif()
ks_decide(ONNXRUNTIME ${missing})

set(missing "")
find_path(KS_TENSORRT_INCLUDE_DIR NvInferRuntime.h HINTS "$ENV{TENSORRT_ROOT}" PATH_SUFFIXES include)
if(NOT KS_TENSORRT_INCLUDE_DIR)
  list(APPEND missing "TensorRT's headers")
endif()
if(NOT KS_CUDA)
  list(APPEND missing CUDA)
endif()
ks_decide(TENSORRT ${missing})
