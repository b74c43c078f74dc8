#pragma once

#include "kernels/api/array.h"

namespace ks::ui {

struct Size {
  int width, height;
};

/// Something that VTK draws, and that the mouse can move. Positions are in pixels from the top left.
class Scene {
 public:
  virtual ~Scene() = default;

  /// [H,W,3] uint8, the top row first. `scale` is the screen's pixel ratio. Throws MachineError without
  /// OpenGL.
  virtual Array render(Size size, double scale) = 0;
  virtual void drag(Size size, double dx, double dy, bool pans) = 0;
  virtual void zoom(Size size, double x, double y, double factor) = 0;
  virtual void resetView() = 0;
};

}  // namespace ks::ui
