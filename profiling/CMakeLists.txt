add_library(ks_inputs STATIC
  inputs/cloud.cpp inputs/file.cpp inputs/image.cpp inputs/input.cpp inputs/pair.cpp inputs/pcd.cpp
  inputs/ply.cpp inputs/raw_cloud.cpp inputs/scan.cpp inputs/sha256.cpp inputs/text_cloud.cpp
  inputs/sample/sensors.cpp inputs/sample/shading.cpp inputs/sample/solids.cpp inputs/sample/street.cpp)
target_link_libraries(ks_inputs PUBLIC ks_api PRIVATE PNG::PNG Threads::Threads)

set(KS_BUILD_DESCRIPTION "${CMAKE_BUILD_TYPE}, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(KS_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  string(APPEND KS_BUILD_DESCRIPTION ", nvcc ${CMAKE_CUDA_COMPILER_VERSION} for ${architectures}")
endif()
configure_file(run/version.cpp.in version.cpp @ONLY)

add_library(ks_run STATIC
  run/case.cpp run/npy.cpp run/opening.cpp run/plan.cpp run/protocol.cpp run/run_folder.cpp run/statistics.cpp
  run/supervisor.cpp run/wording.cpp run/worker_process.cpp "${CMAKE_CURRENT_BINARY_DIR}/version.cpp")
target_link_libraries(ks_run PUBLIC ks_inputs)

# The worker's side.
add_library(ks_measure STATIC
  measure/activity.cpp measure/case_runner.cpp measure/check.cpp measure/cpu_device.cpp measure/server.cpp
  measure/timing.cpp measure/trial.cpp)
target_link_libraries(ks_measure PUBLIC ks_run ks_ops PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
if(KS_CUDA)
  target_sources(ks_measure PRIVATE measure/gpu_device.cpp measure/hold.cu)
  target_link_libraries(ks_measure PRIVATE CUDA::cudart)
else()
  target_sources(ks_measure PRIVATE measure/no_gpu.cpp)
endif()
if(KS_NVTX_INCLUDE_DIR)
  target_include_directories(ks_measure SYSTEM PRIVATE "${KS_NVTX_INCLUDE_DIR}")
  target_compile_definitions(ks_measure PRIVATE KS_WITH_NVTX)
endif()
