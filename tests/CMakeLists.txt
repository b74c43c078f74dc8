include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
# What the tests exercise is still optimised in full.
ks_add_precompiled_headers(tests LIGHT HEADERS ${KS_STANDARD_HEADERS} gtest/gtest.h
  LIBRARIES ${KS_STANDARD_LIBRARIES} GTest::gtest)

add_library(ks_test_support STATIC fuzz/feed.cpp support/files.cpp support/program.cpp support/writers.cpp)
target_link_libraries(ks_test_support PUBLIC ks_report ks_doctor GTest::gtest PRIVATE JPEG::JPEG PNG::PNG ZLIB::ZLIB)
target_compile_definitions(ks_test_support PRIVATE
  KS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" KS_BIN_DIR="${PROJECT_BINARY_DIR}/bin" KS_TEST_BIN_DIR="${CMAKE_CURRENT_BINARY_DIR}")

ks_use_precompiled_headers(tests ks_test_support)

# Only compiled, so that it keeps up; packaging/fuzz links it.
add_library(fuzzer OBJECT fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE ks_options)

# Likewise the examples and the faulty kernel, which the worker builds for itself.
configure_file(../kernels/include/kernelscope.h include/kernelscope.h COPYONLY)
add_library(examples OBJECT ../examples/swiglu/libtorch.cpp ../examples/swiglu/loop.cpp
  ../examples/voxel_means/hash_cpu.cpp faults/fixture.cpp)
target_include_directories(examples SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_libraries(examples PRIVATE ks_options ks_torch ks_threads)

# The real worker, with deliberately faulty variants added.
add_executable(faulty-worker faults/faulty_worker.cpp)
target_link_libraries(faulty-worker PRIVATE ks_worker)

add_library(ks_test_no_skips OBJECT support/no_skips.cpp)
target_link_libraries(ks_test_no_skips PRIVATE ks_options GTest::gtest)

function(ks_add_skipped_test name reason)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/skip.sh" "${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

function(ks_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;SUITES_IN_ONE_PROCESS")
  add_executable(${name}-tests ${arg_SOURCES})
  target_link_libraries(${name}-tests PRIVATE ks_test_support ks_test_no_skips ${arg_LIBRARIES})
  if(name STREQUAL "ui")
    ks_use_precompiled_headers(qt ui-tests)
  else()
    ks_use_precompiled_headers(tests ${name}-tests)
  endif()
  # Loading libtorch takes a second, which is longer than most tests of a large suite. Such a suite is one test
  # of CTest's, and its part that needs a GPU is another, so that it shows as skipped.
  set(others "*-")
  foreach(suite IN LISTS arg_SUITES_IN_ONE_PROCESS)
    string(APPEND others ":${suite}.*")
    set(on_gpu "${suite}.*_on_gpu:${suite}.*TheGpu*")
    list(APPEND gpu_filters "${on_gpu}")
    add_test(NAME ${name}.${suite} COMMAND ${name}-tests "--gtest_filter=${suite}.*-${on_gpu}")
  endforeach()
  if(gpu_filters)
    list(JOIN gpu_filters ":" on_gpu)
    add_test(NAME ${name}.EveryOpOnTheGpu COMMAND ${name}-tests "--gtest_filter=${on_gpu}")
    set_tests_properties(${name}.EveryOpOnTheGpu PROPERTIES SKIP_REGULAR_EXPRESSION " 0 tests\\.\n.  SKIPPED")
  endif()
  gtest_discover_tests(${name}-tests TEST_PREFIX "${name}." DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120
    TEST_FILTER "${others}" NO_PRETTY_VALUES PROPERTIES TIMEOUT 900)
endfunction()

ks_add_tests(unit LIBRARIES GTest::gtest_main SOURCES
  unit/cloud_test.cpp unit/columns_test.cpp unit/companions_test.cpp unit/pair_test.cpp unit/real_files_test.cpp
  unit/picture_arrays_test.cpp
  unit/round_trip_test.cpp unit/results_test.cpp unit/run_test.cpp unit/storage_test.cpp unit/strays_test.cpp
  unit/cliffs_test.cpp unit/shortfalls_test.cpp unit/migration_test.cpp unit/truth_test.cpp)

# Apart, since a wheel's libtorch brings an fmt of its own.
add_library(ks_test_autograd STATIC ops/autograd.cpp)
target_link_libraries(ks_test_autograd PRIVATE ks_options ks_torch ks_references)

ks_add_tests(ops LIBRARIES ks_bind ks_worker ks_test_autograd GTest::gtest_main
  SUITES_IN_ONE_PROCESS Dense EdgeCases EveryOp Variant SOURCES
  ops/attention_test.cpp ops/dense_test.cpp ops/edge_cases_test.cpp ops/fps_test.cpp ops/op_suite_test.cpp
  ops/pair_ops_test.cpp ops/point_ops_test.cpp ops/search_validators_test.cpp ops/signature_test.cpp ops/timing_test.cpp
  ops/chamfer_voxelize_test.cpp ops/knn_methods_test.cpp ops/simd_test.cpp ops/workloads_test.cpp ops/workspace_test.cpp)
target_sources(ops-tests PRIVATE ops/packed_cases.cpp ops/packed_test.cpp)
if(KS_CUDA)
  target_sources(ops-tests PRIVATE counters/static_test.cpp ops/gpu_test.cpp ops/gpu_timer_test.cpp)
  target_link_libraries(ops-tests PRIVATE CUDA::cudart)
  set_source_files_properties(ops/packed_test.cpp PROPERTIES COMPILE_DEFINITIONS KS_WITH_CUDA)

  # The kernels again, from their PTX for sm_75, so that a later GPU runs every fallback that __CUDA_ARCH__ selects.
  # nvcc assembles it for each of the build's GPUs, since a driver that is older than nvcc would refuse the PTX.
  # The linker takes these objects before those in the libraries.
  set(gpu_code compute_75)
  foreach(architecture IN LISTS CMAKE_CUDA_ARCHITECTURES)
    if(architecture MATCHES "^([0-9]+)" AND CMAKE_MATCH_1 GREATER_EQUAL 75)
      string(APPEND gpu_code ",sm_${CMAKE_MATCH_1}")
    endif()
  endforeach()
  file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS ../kernels/*.cu)
  add_library(ks_test_sm75_kernels OBJECT ${cuda_sources})
  set_target_properties(ks_test_sm75_kernels PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(ks_test_sm75_kernels PRIVATE --gpu-architecture=compute_75 --gpu-code=${gpu_code})
  target_link_libraries(ks_test_sm75_kernels PRIVATE ks_options ks_threads)
  ks_add_tests(sm75 LIBRARIES ks_test_sm75_kernels ks_worker CUDA::cudart GTest::gtest_main SOURCES ops/gpu_test.cpp)

  # It has the name of the driver's library, so the program that links it never loads that one.
  add_library(fake-nvml SHARED nvml/fake_nvml.cpp)
  target_link_libraries(fake-nvml PRIVATE ks_options CUDA::toolkit)
  set_target_properties(fake-nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/nvml")
  ks_add_tests(nvml LIBRARIES fake-nvml ks_worker GTest::gtest_main SOURCES nvml/nvml_test.cpp)
  # As an RPATH, which comes before LD_LIBRARY_PATH.
  target_link_options(nvml-tests PRIVATE "LINKER:--disable-new-dtags,-rpath,$<TARGET_FILE_DIR:fake-nvml>")

  # Likewise for the driver's main library.
  add_library(fake-driver SHARED driver/fake_driver.cpp)
  target_link_libraries(fake-driver PRIVATE ks_options CUDA::toolkit)
  set_target_properties(fake-driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/driver")
  ks_add_tests(driver LIBRARIES fake-driver ks_bind CUDA::cudart GTest::gtest_main SOURCES driver/unsupported_test.cpp)
  target_link_options(driver-tests PRIVATE "LINKER:--disable-new-dtags,-rpath,$<TARGET_FILE_DIR:fake-driver>")
endif()

ks_add_tests(cli LIBRARIES GTest::gtest_main SOURCES
  cli/commands_test.cpp cli/completion_test.cpp cli/edge_cases_test.cpp cli/errors_test.cpp cli/files_test.cpp
  cli/full_disk_test.cpp cli/user_kernel_test.cpp cli/user_op_test.cpp cli/point_ops_test.cpp cli/remote_test.cpp
  cli/new_test.cpp cli/ports_test.cpp cli/slurm_test.cpp cli/worker_pool_test.cpp
  counters/diagnosis_test.cpp counters/ncu_test.cpp
  doctor/doctor_test.cpp doctor/locales_test.cpp faults/audits_test.cpp faults/faults_test.cpp
  formats/formats_test.cpp report/compare_test.cpp report/false_alarms_test.cpp report/leaks_test.cpp
  report/report_test.cpp report/trace_comparison_test.cpp)
add_dependencies(cli-tests kernelscope kernelscope-worker faulty-worker)

target_sources(unit-tests PRIVATE trace/chrome_test.cpp trace/kernel_name_test.cpp trace/operators_test.cpp
  unit/large_inputs_test.cpp)
# The build cache is compiled again, since the worker's library would bring libtorch with it.
target_sources(unit-tests PRIVATE report/bench_test.cpp report/conclusion_test.cpp unit/history_test.cpp unit/pruning_test.cpp
  unit/standing_test.cpp ../profiling/worker/user_code/build_cache.cpp)
target_link_libraries(unit-tests PRIVATE ZLIB::ZLIB)
if(TARGET ks_sqlite)
  target_sources(unit-tests PRIVATE trace/nsys_export_test.cpp)
  target_sources(cli-tests PRIVATE trace/recording_test.cpp)
else()
  ks_add_skipped_test(cli.Recording "this build has no SQLite")
endif()

if(KS_GUI)
  ks_add_tests(ui LIBRARIES ks_window Qt6::Test SOURCES
    ui/main.cpp ui/driver.cpp ui/charts_test.cpp ui/clouds_test.cpp ui/counters_test.cpp
    ui/glance_test.cpp ui/habits_test.cpp ui/jobs_test.cpp
    ui/maps_test.cpp ui/opening_test.cpp ui/user_code_test.cpp ui/pictures_test.cpp
    ui/own_op_pictures_test.cpp ui/point_pictures_test.cpp ui/trace_test.cpp ui/window_test.cpp)
  add_dependencies(ui-tests kernelscope kernelscope-gui kernelscope-worker faulty-worker)
  add_test(NAME ui.OnAnXServer COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/ui/on_x_server.sh" $<TARGET_FILE:kernelscope>)
  set_tests_properties(ui.OnAnXServer PROPERTIES SKIP_RETURN_CODE 77)
endif()

if(KS_TENSORRT)
  ks_add_tests(tensorrt SOURCES tensorrt/plugins_test.cpp LIBRARIES ks_worker ks_plugins CUDA::cudart GTest::gtest_main)
  target_compile_definitions(tensorrt-tests PRIVATE KS_PLUGIN_LIBRARY="$<TARGET_FILE:kernelscope_tensorrt>")
  add_dependencies(tensorrt-tests kernelscope_tensorrt)
else()
  ks_add_skipped_test(tensorrt.Plugins "this build has no TensorRT plugins")
endif()

# A test file that no target lists would never run.
file(GLOB test_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_test.cpp)
file(READ "${CMAKE_CURRENT_LIST_FILE}" listed)
foreach(source IN LISTS test_sources)
  if(NOT listed MATCHES "${source}")
    message(FATAL_ERROR "tests/${source} is in no target of tests/CMakeLists.txt")
  endif()
endforeach()

file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
foreach(file IN LISTS python_tests)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "python.\\1" name "${file}")
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/python/run.sh" "${PROJECT_BINARY_DIR}" "${file}")
  # Inductor needs a compiler, and a file whose tests all skip is shown as skipped.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in " TIMEOUT 900
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};KERNELSCOPE_TEST_WORKER_PYTHON=${KS_PYTHON}")
endforeach()

add_library(consumer OBJECT packaging/consumer/main.cpp)
target_link_libraries(consumer PRIVATE ks_options KernelScope::kernels)
add_test(NAME packaging.installed COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packaging/installed.sh" "${CMAKE_COMMAND}"
  "${PROJECT_BINARY_DIR}" -G "${CMAKE_GENERATOR}" "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
  "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}")

set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_SOURCE_DIR}/schedule.cmake")

add_test(NAME architecture.IncludeOrder COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/architecture/include_order.cmake")
add_test(NAME unit.ASkipFailsOnRequest COMMAND env -u KERNELSCOPE_TEST_DATA KERNELSCOPE_TEST_NO_SKIPS=1
  $<TARGET_FILE:unit-tests> --gtest_filter=*Real*)
set_tests_properties(unit.ASkipFailsOnRequest PROPERTIES WILL_FAIL ON)

function(ks_forbid_links program needed forbidden)
  add_test(NAME links.${program} COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:${program}>"
    "-DNEEDED=${needed}" "-DFORBIDDEN=${forbidden}" -P "${CMAKE_CURRENT_SOURCE_DIR}/cli/links.cmake")
endfunction()
ks_forbid_links(kernelscope "libpng" "libQt|libvtk|libqwt|libtorch|libc10|libcud|libcublas")
ks_forbid_links(kernelscope_worker "libtorch" "libQt|libvtk|libqwt")
if(KS_GUI)
  ks_forbid_links(kernelscope-gui "libvtk" "libtorch|libc10|libcud|libcublas")
endif()

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME packaging.scripts COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/packaging/test_scripts.py")
  set_tests_properties(packaging.scripts PROPERTIES ENVIRONMENT "KERNELSCOPE_TEST_CMAKE=${CMAKE_COMMAND}")
  add_test(NAME packaging.wheel COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/packaging/test_wheel.py")
  set_tests_properties(packaging.wheel PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};READELF=${CMAKE_READELF}")
  add_test(NAME packaging.pythons
    COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/packaging/test_pythons.py" "${PROJECT_BINARY_DIR}")
  if(KS_GUI)
    add_test(NAME ui.Translations COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/ui/translations_test.py"
      "${PROJECT_SOURCE_DIR}/resources/translations/kernelscope_zh_CN.ts" $<TARGET_FILE:Qt6::lupdate> ${KS_LUPDATE_ARGUMENTS})
  endif()
else()
  message(STATUS "KernelScope: the set-up scripts and the translations are not tested; not found: Python 3")
endif()
