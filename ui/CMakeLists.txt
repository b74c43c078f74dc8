set(CMAKE_AUTOMOC ON)

# Qt Core only.
file(GLOB model_sources CONFIGURE_DEPENDS models/*.cpp)
add_library(ks_models STATIC ${model_sources})
target_link_libraries(ks_models PUBLIC ks_run Qt6::Core)

# All of the VTK, and no Qt.
file(GLOB scene_sources CONFIGURE_DEPENDS scene/*.cpp)
add_library(ks_scene STATIC ${scene_sources})
set_target_properties(ks_scene PROPERTIES AUTOMOC OFF)
target_link_libraries(ks_scene PUBLIC ks_run PRIVATE VTK::RenderingCore VTK::RenderingOpenGL2)
vtk_module_autoinit(TARGETS ks_scene MODULES VTK::RenderingCore VTK::RenderingOpenGL2)

file(GLOB window_sources CONFIGURE_DEPENDS views/*.cpp window/*.cpp)
add_library(ks_window STATIC ${window_sources} views/case_view.h)
target_include_directories(ks_window SYSTEM PUBLIC "${KS_QWT_INCLUDE_DIR}")
target_link_libraries(ks_window PUBLIC ks_models ks_scene Qt6::Svg Qt6::Widgets "${KS_QWT_LIBRARY}")

set(resources "${PROJECT_SOURCE_DIR}/resources")
qt_add_resources(ks_window icons BASE "${resources}" FILES "${resources}/icons/actions.svg" "${resources}/icons/kernelscope.svg")
set(chinese "${resources}/translations/kernelscope_zh_CN.ts")
qt_add_translation(compiled "${chinese}" OPTIONS -silent)
qt_add_resources(ks_window translations PREFIX translations BASE "${CMAKE_CURRENT_BINARY_DIR}" FILES ${compiled})

# What lupdate is given before the file to update. The test that nothing is left untranslated uses it too.
set(KS_LUPDATE_ARGUMENTS -silent -locations none -no-obsolete -extensions cpp,h -tr-function-alias QT_TR_NOOP+=phrase
  -I "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/ui" "${PROJECT_SOURCE_DIR}/profiling" -ts CACHE INTERNAL "")
add_custom_target(translations COMMAND Qt6::lupdate ${KS_LUPDATE_ARGUMENTS} "${chinese}" VERBATIM)
