# Usage: cmake -DROOT=SOURCE_DIR -P include_order.cmake
# Fails if a file includes one from a later folder of this list, or lies in none of its folders.
cmake_minimum_required(VERSION 3.25)
set(order
  kernels/include kernels/core kernels/common kernels/stereo kernels/harness kernels/libtorch kernels/ops kernels/bindings
  profiling/base profiling/io profiling/model profiling/trace profiling/user_code profiling/counters
  profiling/worker profiling/supervisor profiling/pictures profiling/analysis profiling/report
  ui/models ui/scene ui/widgets ui/charts ui/counters ui/trace ui/pictures ui/window
  app/doctor app/cli)

# The mains, and the headers that they share with their commands, lie directly in app/ and are not ordered.
file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/kernels/*" "${ROOT}/profiling/*" "${ROOT}/ui/*" "${ROOT}/app/*")
list(FILTER files INCLUDE REGEX "^[a-z]+/[a-z_]+/.*\\.(h|cpp|cu|cuh)$")
if(NOT files)
  message(FATAL_ERROR "There are no sources in ${ROOT}")
endif()
foreach(file IN LISTS files)
  string(REGEX MATCH "^[a-z]+/[a-z_]+" folder "${file}")
  list(FIND order "${folder}" place)
  if(place LESS 0)
    message(SEND_ERROR "${file} is in a folder that has no place in the order")
  endif()
  file(STRINGS "${ROOT}/${file}" includes REGEX "^#include \"[a-z]+/[a-z_]+/")
  foreach(include IN LISTS includes)
    string(REGEX MATCH "[a-z]+/[a-z_]+" other "${include}")
    list(FIND order "${other}" other_place)
    if(other_place GREATER place)
      message(SEND_ERROR "${file} includes a file of ${other}, which comes after ${folder}")
    endif()
  endforeach()
endforeach()
