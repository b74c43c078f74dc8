#pragma once

#include <functional>

#include "profiling/pictures/colour_map.h"

namespace ks::ui {

inline constexpr Rgb kBackground{18, 20, 28};

struct Size {
  int width, height;

  bool operator==(const Size&) const = default;
};

struct Frame {
  Array pixels;             ///< [H,W,3] uint8, the top row first
  bool whole = true;        ///< if not, drawing the same again adds detail
  std::int64_t points = 0;  ///< of a cloud, that have been drawn for this view
};

/// Something that VTK draws, and that the mouse can move. Positions are in pixels from the top left. A scene
/// itself is only a description, which is cheap to change; all that is slow happens on the canvas's thread.
class Scene {
 public:
  /// Called on the canvas's thread. `failure` is blank if there is a frame.
  using Delivery = std::function<void(const Frame& frame, const std::string& failure)>;

  virtual ~Scene() = default;

  /// Queues the scene as it is now. `scale` is the screen's pixel ratio.
  virtual void render(Size size, double scale, Delivery deliver) = 0;
  virtual void drag(Size size, double dx, double dy, bool pans) = 0;
  virtual void zoom(Size size, double x, double y, double factor) = 0;
  virtual void resetView() = 0;
};

}  // namespace ks::ui
