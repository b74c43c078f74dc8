#pragma once

#include <string>

namespace ks::ui {

/// Draws a picture, and returns the renderer's name and version. Throws MachineError without OpenGL.
std::string nameOpenGl();

}  // namespace ks::ui
