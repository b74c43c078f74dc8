# The libraries that bring the launchers into a model, and the Python package around them.
set(package "${PROJECT_BINARY_DIR}/python/kernelscope")
include(generate.cmake)
ks_generate_binding_tables("${package}")
set(tables signatures.cpp tuned_cpu.cpp tuned_cuda.cpp)
list(TRANSFORM tables PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
add_library(ks_bind STATIC call.cpp gpu_support.cpp settings.cpp signature.cpp ${tables})
target_link_libraries(ks_bind PUBLIC ks_options PRIVATE ks_launchers ${CMAKE_DL_LIBS})
if(KS_CUDA)
  set_source_files_properties(gpu_support.cpp PROPERTIES COMPILE_DEFINITIONS KS_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
endif()

# Each has its own copy of the launchers and of the CUDA runtime, hidden, so that it loads beside any other.
function(ks_add_binding target name)
  add_library(${target} SHARED ${ARGN})
  add_library(KernelScope::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} CUDA_RUNTIME_LIBRARY Static
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(${target} PRIVATE ks_bind)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
  # ONNX Runtime unloads a library at exit, which would take OpenMP's code from under its spinning threads.
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  # What it needs, it finds by itself; a user's linker may not.
  target_link_options(${target} INTERFACE LINKER:--allow-shlib-undefined)
  install(TARGETS ${target} EXPORT KernelScope LIBRARY DESTINATION lib)
  if(KERNELSCOPE_BINARY_WHEEL)
    ks_install_wheel_rpath(${target})
  endif()
endfunction()

ks_add_binding(kernelscope_kernels kernels library.cpp)
configure_file(../include/kernelscope.h "${PROJECT_BINARY_DIR}/include/kernelscope.h" COPYONLY)
configure_file(../include/kernelscope_ops.h "${PROJECT_BINARY_DIR}/include/kernelscope_ops.h" COPYONLY)
target_include_directories(kernelscope_kernels SYSTEM PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>" "$<INSTALL_INTERFACE:include>")
install(DIRECTORY "${PROJECT_BINARY_DIR}/include/" DESTINATION include)

if(Torch_DIR)
  ks_add_binding(kernelscope_torch torch torch/library.cpp)
  target_include_directories(kernelscope_torch SYSTEM PRIVATE "${torch_root}/include")
  target_compile_definitions(kernelscope_torch PRIVATE
    TORCH_TARGET_VERSION=0x020a000000000000 KS_BOUND_OP_COUNT=${KS_BOUND_OP_COUNT})
  target_link_libraries(kernelscope_torch PRIVATE "${KS_TORCH_CPU_LIBRARY}" ${CMAKE_DL_LIBS})
  target_link_options(kernelscope_torch PRIVATE LINKER:--allow-shlib-undefined)
  # A program uses no symbol of it, only the ops that it registers.
  target_link_options(kernelscope_torch INTERFACE LINKER:--no-as-needed)
endif()

if(KS_ONNXRUNTIME)
  ks_add_binding(kernelscope_onnxruntime onnxruntime onnx/library.cpp)
  target_include_directories(kernelscope_onnxruntime SYSTEM PRIVATE "${KS_ONNXRUNTIME_INCLUDE_DIR}")
endif()

if(KS_TENSORRT)
  add_library(ks_plugins STATIC tensorrt/creator.cpp tensorrt/plugin.cpp)
  target_include_directories(ks_plugins SYSTEM PUBLIC "${KS_TENSORRT_INCLUDE_DIR}" ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(ks_plugins PUBLIC ks_bind)
  ks_add_binding(kernelscope_tensorrt tensorrt tensorrt/library.cpp)
  target_link_libraries(kernelscope_tensorrt PRIVATE ks_plugins ${CMAKE_DL_LIBS})
  # TensorRT's global registry may keep one of its creators after it is closed.
  target_link_options(kernelscope_tensorrt PRIVATE LINKER:-z,nodelete)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(KernelScopeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT KernelScope NAMESPACE KernelScope:: FILE KernelScopeConfig.cmake DESTINATION lib/cmake/KernelScope)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/KernelScopeConfigVersion.cmake" DESTINATION lib/cmake/KernelScope)

# build/python/kernelscope is the package as pip would install it, made of links.
configure_file(python/kernelscope/_build.py.in "${package}/_build.py" @ONLY)
file(GLOB modules CONFIGURE_DEPENDS python/kernelscope/*.py python/kernelscope/py.typed)
foreach(target IN LISTS modules CMAKE_LIBRARY_OUTPUT_DIRECTORY CMAKE_RUNTIME_OUTPUT_DIRECTORY
    ITEMS "${CMAKE_CURRENT_SOURCE_DIR}/python/kernelscope/_worker")
  get_filename_component(name "${target}" NAME)
  file(CREATE_LINK "${target}" "${package}/${name}" SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/kernelscope")
file(CREATE_LINK ../../python "${PROJECT_BINARY_DIR}/share/kernelscope/python" SYMBOLIC)

install(FILES ${modules} "${package}/_build.py" "${package}/specs.json" DESTINATION "${KS_PYTHON_PACKAGE}")
install(DIRECTORY python/kernelscope/_worker DESTINATION "${KS_PYTHON_PACKAGE}" FILES_MATCHING PATTERN *.py
  PATTERN __pycache__ EXCLUDE)
if(SKBUILD)
  # Also without the programs, since they then say what is missing.
  foreach(program kernelscope kernelscope-worker)
    install(PROGRAMS python/command.py DESTINATION "${SKBUILD_SCRIPTS_DIR}" RENAME ${program})
  endforeach()
else()
  foreach(folder bin lib)
    install(CODE "file(CREATE_LINK ../../../../${folder}
      \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${KS_PYTHON_PACKAGE}/${folder}\" SYMBOLIC)")
  endforeach()
endif()
