add_executable(kernelscope cli_main.cpp
  cli/completion.cpp cli/doctor.cpp cli/export.cpp cli/inspect.cpp cli/list.cpp cli/new.cpp cli/print_run.cpp
  cli/report.cpp cli/run.cpp cli/table.cpp cli/trace.cpp cli/window.cpp)
target_link_libraries(kernelscope PRIVATE ks_run CLI11::CLI11)

add_executable(kernelscope-worker worker_main.cpp)
target_link_libraries(kernelscope-worker PRIVATE ks_measure)

install(TARGETS kernelscope kernelscope-worker kernelscope-blinkers DESTINATION bin)
install(FILES ../resources/completion/kernelscope.bash DESTINATION share/bash-completion/completions RENAME kernelscope)
install(FILES ../resources/completion/kernelscope.zsh DESTINATION share/zsh/site-functions RENAME _kernelscope)
install(FILES ../resources/completion/kernelscope.fish DESTINATION share/fish/vendor_completions.d)

if(KS_GUI)
  add_executable(kernelscope-gui gui_main.cpp)
  target_link_libraries(kernelscope-gui PRIVATE ks_window)
  install(TARGETS kernelscope-gui DESTINATION bin)
  install(FILES ../resources/kernelscope.desktop DESTINATION share/applications)
  install(FILES ../resources/icons/kernelscope.svg DESTINATION share/icons/hicolor/scalable/apps)
endif()
