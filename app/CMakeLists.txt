ks_add_folder(doctor PUBLIC ks_supervisor)
ks_add_folder(cli PUBLIC ks_doctor ks_report CLI11::CLI11)
add_executable(kernelscope cli_main.cpp)
target_link_libraries(kernelscope PRIVATE ks_cli)

ks_use_precompiled_headers(light ks_doctor ks_cli kernelscope)
ks_use_unity_build(ks_doctor ks_cli)

add_executable(kernelscope-worker worker_main.cpp)
target_link_libraries(kernelscope-worker PRIVATE ks_worker)

install(TARGETS kernelscope kernelscope-worker kernelscope-nsys-env-shim DESTINATION bin)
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
