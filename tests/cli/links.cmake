# Fails if PROGRAM, started with no environment at all, loads a library that matches FORBIDDEN, or none that
# matches NEEDED, or cannot find one, or takes one from the current folder.
get_filename_component(name "${PROGRAM}" NAME)
set(folder "${CMAKE_CURRENT_BINARY_DIR}/stray-${name}")
file(WRITE "${folder}/libc.so.6" "not a library")
execute_process(COMMAND env -i "PATH=/usr/bin:/bin" ldd "${PROGRAM}" WORKING_DIRECTORY "${folder}"
  OUTPUT_VARIABLE loaded COMMAND_ERROR_IS_FATAL ANY)
if(loaded MATCHES "[^\n]*(${FORBIDDEN})[^\n]*")
  message(FATAL_ERROR "${PROGRAM} loads a forbidden library:${CMAKE_MATCH_0}")
elseif(loaded MATCHES "[^\n]*not found")
  message(FATAL_ERROR "${PROGRAM} does not start by itself:${CMAKE_MATCH_0}")
elseif(NOT loaded MATCHES "${NEEDED}")
  message(FATAL_ERROR "${PROGRAM} should load ${NEEDED}, but loads:\n${loaded}")
endif()
