set(CMAKE_AUTOMOC ON)

# Qt Core only.
ks_add_folder(models PUBLIC ks_report Qt6::Core)

# All of the VTK, and no Qt.
ks_add_folder(scene PUBLIC ks_pictures PRIVATE VTK::RenderingCore VTK::RenderingOpenGL2)
set_target_properties(ks_scene PROPERTIES AUTOMOC OFF)
vtk_module_autoinit(TARGETS ks_scene MODULES VTK::RenderingCore VTK::RenderingOpenGL2)

ks_add_folder(widgets PUBLIC ks_models ks_scene Qt6::Svg Qt6::Widgets "${KS_QWT_LIBRARY}")
target_include_directories(ks_widgets SYSTEM PUBLIC "${KS_QWT_INCLUDE_DIR}")
target_sources(ks_widgets PRIVATE widgets/case_view.h)
ks_add_folder(charts PUBLIC ks_widgets)
ks_add_folder(counters AS counter_views PUBLIC ks_charts)
ks_add_folder(trace AS timeline PUBLIC ks_widgets)
ks_add_folder(pictures AS views PUBLIC ks_charts)
ks_add_folder(window PUBLIC ks_counter_views ks_timeline ks_views)

ks_use_precompiled_headers(standard ks_scene)
ks_add_precompiled_headers(qt LIGHT LIBRARIES ${KS_STANDARD_LIBRARIES} Qt6::Widgets
  HEADERS ${KS_STANDARD_HEADERS} QApplication QBoxLayout QComboBox QLabel QMenu QPainter QPushButton QTableView)
ks_use_precompiled_headers(qt ks_widgets ks_charts ks_counter_views ks_views ks_window)
ks_use_unity_build(ks_models ks_scene ks_widgets ks_charts ks_counter_views ks_timeline ks_views ks_window)

set(resources "${PROJECT_SOURCE_DIR}/resources")
qt_add_resources(ks_window icons BASE "${resources}" FILES "${resources}/icons/actions.svg" "${resources}/icons/kernelscope.svg")
set(chinese "${resources}/translations/kernelscope_zh_CN.ts")
qt_add_translation(compiled "${chinese}" OPTIONS -silent)
qt_add_resources(ks_window translations PREFIX translations BASE "${CMAKE_CURRENT_BINARY_DIR}" FILES ${compiled})

# What lupdate is given before the file to update. The test that nothing is left untranslated uses it too.
set(KS_LUPDATE_ARGUMENTS -silent -locations none -no-obsolete -extensions cpp,h -tr-function-alias QT_TR_NOOP+=phrase
  -I "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/ui" "${PROJECT_SOURCE_DIR}/profiling" -ts CACHE INTERNAL "")
add_custom_target(translations COMMAND Qt6::lupdate ${KS_LUPDATE_ARGUMENTS} "${chinese}" VERBATIM)
