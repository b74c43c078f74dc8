ks_add_folder(doctor PUBLIC ks_supervisor)
ks_add_folder(cli PUBLIC ks_doctor ks_report CLI11::CLI11)
add_executable(kernelscope cli_main.cpp)
target_link_libraries(kernelscope PRIVATE ks_cli)

ks_use_precompiled_headers(light ks_doctor ks_cli kernelscope)
ks_use_unity_build(ks_doctor ks_cli)

# It exports one function, so that it loads into Python beside any other library.
add_library(kernelscope_worker MODULE worker_library.cpp)
set_target_properties(kernelscope_worker PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(kernelscope_worker PRIVATE ks_worker)
target_link_options(kernelscope_worker PRIVATE LINKER:--as-needed,--exclude-libs,ALL,--no-undefined)
add_executable(kernelscope-worker worker_main.cpp)
target_link_libraries(kernelscope-worker PRIVATE ks_base)
target_compile_definitions(kernelscope-worker PRIVATE KS_TORCH_VERSION="${KS_TORCH_VERSION}")
add_dependencies(kernelscope-worker kernelscope_worker kernelscope_torch)

install(TARGETS kernelscope kernelscope-worker kernelscope-nsys-env-shim DESTINATION bin)
install(TARGETS kernelscope_worker DESTINATION lib)
# For the Source tab.
install(DIRECTORY ../kernels/common ../kernels/ops DESTINATION share/kernelscope/kernels
  FILES_MATCHING PATTERN *.cu PATTERN *.cuh PATTERN *.h)
install(FILES ../resources/completion/kernelscope.bash DESTINATION share/bash-completion/completions RENAME kernelscope)
install(FILES ../resources/completion/kernelscope.zsh DESTINATION share/zsh/site-functions RENAME _kernelscope)
install(FILES ../resources/completion/kernelscope.fish DESTINATION share/fish/vendor_completions.d)

if(KS_GUI)
  add_executable(kernelscope-gui gui_main.cpp)
  target_link_libraries(kernelscope-gui PRIVATE ks_window)
  ks_use_precompiled_headers(qt kernelscope-gui)
  install(TARGETS kernelscope-gui DESTINATION bin)
  install(FILES ../resources/kernelscope.desktop DESTINATION share/applications)
  install(FILES ../resources/icons/kernelscope.svg DESTINATION share/icons/hicolor/scalable/apps)
endif()
