#pragma once

#include <memory>
#include <vector>

#include "ui/scene/colour_map.h"
#include "ui/scene/scene.h"

namespace ks::ui {

/// Where a cloud is seen from, with z up. Scenes that share one are linked.
struct Orbit {
  std::array<double, 3> focus{};
  double radius = 1;  ///< of the sphere that fills the view
  double azimuth = 200;
  double elevation = 33;

  /// Round the bulk of the points, so that a few far returns do not shrink the rest to a speck.
  static Orbit fitting(const Array& points);
};

struct Dots {
  Array points;  ///< [N,3] float32
  Rgb colour;
  float size;            ///< in pixels
  bool inFront = false;  ///< seen through whatever is nearer
};

/// A cloud, coloured by height, with dots on some of its points.
class CloudScene : public Scene {
 public:
  explicit CloudScene(std::shared_ptr<Orbit> orbit);
  ~CloudScene() override;

  void show(const Array& cloud, const ColourMap& heights, const std::vector<Dots>& dots);

  Array render(Size size, double scale) override;
  void drag(Size size, double dx, double dy, bool pans) override;
  void zoom(Size size, double x, double y, double factor) override;
  void resetView() override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
  std::shared_ptr<Orbit> orbit_;
  Array cloud_;
};

std::vector<float> coordinatesAlong(const Array& points, int axis);

}  // namespace ks::ui
