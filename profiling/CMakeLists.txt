file(GLOB_RECURSE input_sources CONFIGURE_DEPENDS inputs/*.cpp)
add_library(ks_inputs STATIC ${input_sources})
target_link_libraries(ks_inputs PUBLIC ks_api PRIVATE ks_stereo_match JPEG::JPEG PNG::PNG Threads::Threads ZLIB::ZLIB)
function(ks_optional_library target definition without)
  if(TARGET ${target})
    target_link_libraries(ks_inputs PRIVATE ${target})
    target_compile_definitions(ks_inputs PRIVATE ${definition})
  else()
    message(STATUS "KernelScope: ${without}")
  endif()
endfunction()
ks_optional_library(ks_laszip KS_WITH_LASZIP "LAZ files cannot be read; not found: LASzip")
ks_optional_library(TIFF::TIFF KS_WITH_TIFF "TIFF images cannot be read; not found: libtiff 4.5")
ks_optional_library(OpenSSL::Crypto KS_WITH_OPENSSL "large files are hashed slowly; not found: OpenSSL")

set(KS_BUILD_DESCRIPTION "${CMAKE_BUILD_TYPE}, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(KS_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
  string(APPEND KS_BUILD_DESCRIPTION ", nvcc ${CMAKE_CUDA_COMPILER_VERSION} for ${architectures}")
endif()
configure_file(run/version.cpp.in version.cpp @ONLY)

add_library(ks_run STATIC
  report/export.cpp run/case.cpp run/npy.cpp run/opening.cpp run/plan.cpp run/protocol.cpp run/run_folder.cpp run/statistics.cpp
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
