# OpenMP by flag, not by path: a wheel has a libgomp of its own, and the process must load only one.
add_library(ks_threads INTERFACE)
target_compile_options(ks_threads INTERFACE ${OpenMP_CXX_FLAGS})
target_link_options(ks_threads INTERFACE ${OpenMP_CXX_FLAGS})

include(ops/specs.cmake)

# A fused multiply-add rounds differently, and an exact op must match the reference bit for bit.
file(GLOB exact_sources common/channels_first/*.cpp common/points/*.cpp common/scatter/*.cpp)
ks_op_names(exact_ops WITH exact)
foreach(op IN LISTS exact_ops)
  file(GLOB sources "ops/${op}/cpu.cpp")
  list(APPEND exact_sources ${sources})
endforeach()
set_source_files_properties(${exact_sources} PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

# The kernels and their primitives need no library, so that the bindings can link them alone.
ks_add_folder(common PRIVATE ks_threads)
file(GLOB kernel_sources CONFIGURE_DEPENDS ops/*/cpu.cpp)
if(KS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS ops/*/*.cu)
  list(APPEND kernel_sources ${cuda_sources})
endif()
add_library(ks_launchers STATIC ${kernel_sources})
target_link_libraries(ks_launchers PUBLIC ks_common PRIVATE ks_threads)

add_subdirectory(bindings)
if(NOT KERNELSCOPE_PROGRAMS)
  return()
endif()

ks_add_folder(core PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
ks_add_folder(stereo PUBLIC ks_core PRIVATE ks_threads)
ks_add_folder(harness PUBLIC ks_core PRIVATE ks_common ks_threads)

# Only these two see libtorch's headers, which are slow to compile and, in a wheel, bring an fmt of their own.
ks_add_folder(libtorch PRIVATE ks_torch nlohmann_json::nlohmann_json)
file(GLOB references CONFIGURE_DEPENDS ops/*reference.cpp ops/*/reference.cpp)
add_library(ks_references STATIC ${references})
target_link_libraries(ks_references PUBLIC ks_libtorch PRIVATE ks_torch nlohmann_json::nlohmann_json)

# Every folder of ops/ with a spec.json is an op, and defines ks::<folder>::makeOp().
ks_op_names(ops)
foreach(name IN LISTS ops)
  ks_op_spec(text ${name})
  string(APPEND KS_OP_DECLARATIONS "namespace ks::${name} {\nstd::unique_ptr<Op> makeOp();\n}\n")
  string(APPEND KS_OP_ADDITIONS "  add(${name}::makeOp(), R\"spec(${text})spec\");\n")
endforeach()
configure_file(ops/registry.cpp.in registry.cpp @ONLY)

file(GLOB sources CONFIGURE_DEPENDS ops/*.cpp ops/*/*.cpp)
list(REMOVE_ITEM sources ${references} ${kernel_sources})
add_library(ks_ops STATIC ${sources} "${CMAKE_CURRENT_BINARY_DIR}/registry.cpp")
target_link_libraries(ks_ops PUBLIC ks_harness ks_libtorch PRIVATE ks_launchers ks_references ks_stereo ks_threads)

if(KS_CUDA)
  foreach(target ks_ops ks_libtorch)
    target_compile_definitions(${target} PRIVATE KS_WITH_CUDA)
  endforeach()
endif()

ks_add_precompiled_headers(standard HEADERS ${KS_STANDARD_HEADERS} LIBRARIES ${KS_STANDARD_LIBRARIES})
ks_use_precompiled_headers(standard ks_core)
ks_add_precompiled_headers(openmp HEADERS ${KS_STANDARD_HEADERS} LIBRARIES ${KS_STANDARD_LIBRARIES} ks_threads)
ks_use_precompiled_headers(openmp ks_harness ks_ops ks_stereo)
ks_add_precompiled_headers(torch HEADERS ATen/core/Tensor.h LIBRARIES ks_torch)
ks_use_precompiled_headers(torch ks_libtorch ks_references)
ks_use_unity_build(ks_core ks_harness ks_libtorch ks_references ks_ops)
foreach(target ks_harness ks_references ks_ops)
  target_compile_options(${target} PRIVATE -ffp-contract=off)
endforeach()
