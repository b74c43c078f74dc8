set(CMAKE_AUTOMOC ON)

# Qt Core only.
add_library(ks_models STATIC
  models/case_table.cpp models/job.cpp models/own_code.cpp models/timeline.cpp models/trace_table.cpp
  models/workbench.cpp)
target_link_libraries(ks_models PUBLIC ks_run Qt6::Core)

# All of the VTK, and no Qt.
add_library(ks_scene STATIC scene/canvas.cpp scene/cloud_scene.cpp scene/image_scene.cpp)
set_target_properties(ks_scene PROPERTIES AUTOMOC OFF)
target_link_libraries(ks_scene PUBLIC ks_run PRIVATE VTK::RenderingCore VTK::RenderingOpenGL2)
vtk_module_autoinit(TARGETS ks_scene MODULES VTK::RenderingCore VTK::RenderingOpenGL2)

add_library(ks_window STATIC
  views/attention_view.cpp views/captured_attention_view.cpp views/chart.cpp views/cloud_colours.cpp
  views/evidence_tab.cpp views/image_tools.cpp views/input_view.cpp views/map_charts.cpp views/maps_view.cpp
  views/neighbours_view.cpp views/panel.cpp views/param_form.cpp
  views/picks_view.cpp views/result_tab.cpp views/scene_widget.cpp views/style.cpp views/timing_tab.cpp
  views/timeline_painter.cpp views/timeline_widget.cpp views/trace_tab.cpp views/trace_view.cpp
  window/code_list.cpp window/device_box.cpp window/exports.cpp window/file_menu.cpp
  window/main_window.cpp window/pair_dialog.cpp
  window/printing.cpp window/problem_banner.cpp window/run_bar.cpp window/run_list.cpp window/run_page.cpp
  window/screenshot.cpp window/sidebar.cpp)
target_include_directories(ks_window SYSTEM PUBLIC "${KS_QWT_INCLUDE_DIR}")
target_link_libraries(ks_window PUBLIC ks_models ks_scene Qt6::Svg Qt6::Widgets "${KS_QWT_LIBRARY}")
