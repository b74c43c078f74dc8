# What differs in the build of packaging/wheel, whose libraries must load on other machines and hold no path of this one.
if(NOT SKBUILD OR NOT KS_CUDA OR NOT IS_DIRECTORY "${KERNELSCOPE_WHEEL_RUNTIME}")
  message(FATAL_ERROR "KERNELSCOPE_BINARY_WHEEL is set by packaging/wheel, so run that")
endif()
set(KS_LOCAL_VERSION "+cu${CUDAToolkit_VERSION_MAJOR}")
set(KS_SOURCE "")

# The default mode leaves machine code uncompressed. Drivers before 550 cannot read the mode `size`.
set(compression -Xfatbin=-compress-all)
if(CUDAToolkit_VERSION_MAJOR GREATER 12)
  list(APPEND compression --compress-mode=size)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${compression}>")
foreach(folder "${PROJECT_SOURCE_DIR}" "${torch_root}")
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>-ffile-prefix-map=${folder}=.")
endforeach()

# The linker finds the old libstdc++ and libgomp before the compiler's own. What the old libstdc++ lacks comes from the
# compiler's archive, and stays hidden. Linking all of it statically would give each library an exception runtime of its
# own, whose count of uncaught exceptions goes wrong when PyTorch catches one of ours.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libstdc++.a
  OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE)
set(old "${KERNELSCOPE_WHEEL_RUNTIME}/lib")
# <iostream> names this symbol and never calls it. From the archive, it would bring a second std::cout.
file(CONFIGURE OUTPUT runtime/libstdc++.so CONTENT
  "HIDDEN(_ZSt21ios_base_library_initv = 0);\nINPUT(\"${old}/libstdc++.so\" \"${archive}\")\n")
file(CONFIGURE OUTPUT runtime/libgomp.so CONTENT "INPUT(\"${old}/libgomp.so\")\n")
add_link_options("-L${PROJECT_BINARY_DIR}/runtime" LINKER:--as-needed)

# conda-forge's GCC writes its own folder into every library's RPATH, so that is replaced afterwards. The new one leads
# to PyTorch's libtorch and libgomp, also in a process that has not imported it.
set(CMAKE_SKIP_RPATH ON)
find_program(KS_PATCHELF patchelf REQUIRED)
function(ks_install_wheel_rpath target)
  install(CODE "execute_process(COMMAND [[${KS_PATCHELF}]] --set-rpath [[$ORIGIN/../../torch/lib]]
    \"\${CMAKE_INSTALL_PREFIX}/lib/$<TARGET_FILE_NAME:${target}>\" COMMAND_ERROR_IS_FATAL ANY)")
endfunction()
