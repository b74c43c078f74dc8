# OpenMP by flag, not by path: a wheel has a libgomp of its own, and the process must load only one.
add_library(ks_threads INTERFACE)
target_compile_options(ks_threads INTERFACE ${OpenMP_CXX_FLAGS})
target_link_options(ks_threads INTERFACE ${OpenMP_CXX_FLAGS})

file(GLOB specs CONFIGURE_DEPENDS ops/*/spec.json)

# A fused multiply-add rounds differently, and an exact op must give the reference's very bits.
file(GLOB exact_sources common/points/*.cpp common/scatter/*.cpp)
set_source_files_properties(${exact_sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
foreach(spec IN LISTS specs)
  file(READ "${spec}" text)
  string(JSON exact ERROR_VARIABLE absent GET "${text}" exact)
  if(exact)
    get_filename_component(folder "${spec}" DIRECTORY)
    file(GLOB exact_sources "${folder}/*.cpp")
    set_source_files_properties(${exact_sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
  endif()
endforeach()

# The launchers need no library of ours or of anyone's.
file(GLOB cpu_sources CONFIGURE_DEPENDS common/*/cpu.cpp common/dense/float_run.cpp common/points/kd_*.cpp ops/*/cpu.cpp)
add_library(ks_launchers STATIC ${cpu_sources})
target_link_libraries(ks_launchers PRIVATE ks_options ks_threads)
if(KS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS common/*.cu common/*/*.cu ops/*/*.cu)
  add_library(ks_cuda_kernels STATIC ${cuda_sources})
  target_link_libraries(ks_cuda_kernels PRIVATE ks_options)
  target_link_libraries(ks_launchers PRIVATE ks_cuda_kernels)
endif()

include(bindings.cmake)
if(NOT KERNELSCOPE_PROGRAMS)
  return()
endif()

add_library(ks_api STATIC
  api/array.cpp api/captured.cpp api/footprint.cpp api/json.cpp api/memory.cpp api/precision.cpp api/spec.cpp
  api/verdict.cpp api/views.cpp)
target_link_libraries(ks_api PUBLIC ks_options fmt::fmt nlohmann_json::nlohmann_json)

# Apart from the ops, since a pair can be opened as a cloud.
add_library(ks_stereo_match STATIC common/stereo_match.cpp)
target_link_libraries(ks_stereo_match PUBLIC ks_api PRIVATE ks_threads)

# Every folder of ops/ with a spec.json is an op, and defines ks::<folder>::makeOp().
foreach(spec IN LISTS specs)
  get_filename_component(folder "${spec}" DIRECTORY)
  get_filename_component(name "${folder}" NAME)
  file(READ "${spec}" text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${spec}")
  string(APPEND KS_OP_DECLARATIONS "namespace ks::${name} {\nstd::unique_ptr<Op> makeOp();\n}\n")
  string(APPEND KS_OP_ADDITIONS "  add(${name}::makeOp(), R\"spec(${text})spec\");\n")
endforeach()
configure_file(ops/registry.cpp.in registry.cpp @ONLY)

# Only these see libtorch's headers, which are slow to compile and, in a wheel, bring an fmt of their own.
file(GLOB references CONFIGURE_DEPENDS common/*/reference.cpp ops/*/reference.cpp torch/*.cpp)
add_library(ks_references STATIC ${references})
target_link_libraries(ks_references PRIVATE ks_options ks_libtorch nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS common/*.cpp common/*/*.cpp ops/*/*.cpp)
list(REMOVE_ITEM sources ${references} ${cpu_sources} "${CMAKE_CURRENT_SOURCE_DIR}/common/stereo_match.cpp")
add_library(ks_ops STATIC ${sources} "${CMAKE_CURRENT_BINARY_DIR}/registry.cpp")
target_link_libraries(ks_ops PUBLIC ks_api PRIVATE ks_launchers ks_references ks_stereo_match ks_threads)

if(KS_CUDA)
  target_compile_definitions(ks_ops PRIVATE KS_WITH_CUDA)
  target_compile_definitions(ks_references PRIVATE KS_WITH_CUDA)
endif()
