# What keeps the first build short: precompiled headers, unity builds, and light optimisation where nobody waits
# for the code.
# Kernels, references, validators, and the readers and painters of large files stay at -O3.

# GCC instantiates a precompiled header's templates anew in every source. That takes two seconds for nlohmann's JSON
# and <chrono>, so those stay out of this list, and out of our own widely included headers.
set(KS_STANDARD_HEADERS algorithm array cmath filesystem functional map memory numeric optional ranges set span string
  variant vector fmt/format.h fmt/ranges.h)
set(KS_STANDARD_LIBRARIES fmt::fmt)

# ks_add_precompiled_headers(NAME [LIGHT] HEADERS header... LIBRARIES library...) compiles a set of headers once.
# GCC takes them only with the same optimisation and OpenMP settings, so each combination is a set of its own.
function(ks_add_precompiled_headers name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LIGHT" "" "HEADERS;LIBRARIES")
  set(target ks_precompiled_${name})
  set(source "${PROJECT_BINARY_DIR}/precompiled.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${source}")
  set_target_properties(${target} PROPERTIES AUTOMOC OFF)
  target_link_libraries(${target} PRIVATE ks_options ${arg_LIBRARIES})
  list(TRANSFORM arg_HEADERS REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${arg_HEADERS})
  # -fPIC is for a program's own sources, which would otherwise get -fPIE.
  target_compile_options(${target} PUBLIC
    "$<$<COMPILE_LANGUAGE:CXX>:-fPIC;$<$<AND:$<BOOL:${arg_LIGHT}>,$<CONFIG:Release>>:-Og>>")
endfunction()

# ks_use_precompiled_headers(NAME target...) also gives the targets that set's optimisation.
function(ks_use_precompiled_headers name)
  foreach(target IN LISTS ARGN)
    target_precompile_headers(${target} REUSE_FROM ks_precompiled_${name})
    get_target_property(options ks_precompiled_${name} INTERFACE_COMPILE_OPTIONS)
    target_compile_options(${target} PRIVATE "${options}")
  endforeach()
endfunction()

# Compiles a target's sources a dozen at a time, so that their templates are instantiated once. Names in their
# anonymous namespaces must then differ. Kernels are left out, so that each one's machine code depends on its file alone.
option(KERNELSCOPE_UNITY "Use unity builds. Without them the first build is slower, and one edit is quicker" ON)
function(ks_use_unity_build)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${KERNELSCOPE_UNITY} UNITY_BUILD_BATCH_SIZE 12)
endfunction()
