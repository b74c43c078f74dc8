# Chooses the GPUs to compile for: CMAKE_CUDA_ARCHITECTURES or $CUDAARCHS, else $TORCH_CUDA_ARCH_LIST, else
# Turing to Blackwell. Code for 8.0 runs on every 8.x but Jetson's 8.7. The PTX of 9.0 is for later cards, but
# a driver that is older than nvcc refuses it, so each generation that nvcc knows gets machine code.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" architectures "$ENV{TORCH_CUDA_ARCH_LIST}")
  string(REPLACE "." "" architectures "${architectures}")
  if(NOT architectures)
    set(architectures 75-real 80-real 87-real 90)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known)
    foreach(architecture 100 120)
      if(known MATCHES "sm_${architecture}")
        list(APPEND architectures ${architecture}-real)
      endif()
    endforeach()
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "The GPU architectures to compile for")
endif()
