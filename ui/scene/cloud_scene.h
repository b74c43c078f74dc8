#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "profiling/results/colour_map.h"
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
  /// Widens it, if need be, to hold these points too.
  void include(const Array& points);
};

struct Dots {
  Array points;  ///< [N,3] float32
  Rgb colour;
  float size;                  ///< in pixels
  bool inFront = false;        ///< seen through whatever is nearer
  std::vector<Rgb> colours{};  ///< one for each point, in place of `colour`
};

/// A centre, with a line to each of its neighbours and, if the radius is above zero, a wire ball round it.
struct Star {
  std::array<float, 3> centre;
  Array neighbours;  ///< [N,3] float32
  float radius;
  Rgb colour;
};

/// A cloud, coloured by height, with dots on some of its points.
class CloudScene : public Scene {
 public:
  explicit CloudScene(std::shared_ptr<Orbit> orbit);
  ~CloudScene() override;

  /// With `colours`, three bytes for each point, the cloud has those.
  void show(const Array& cloud, const ColourMap& heights, const std::vector<Dots>& dots,
            const Array& colours = {});
  /// Adds to what `show` has shown, in place of the last highlight.
  void highlight(const std::vector<Dots>& dots, const std::optional<Star>& star);
  /// Which of the points [N,3] is drawn nearest to a pixel; none if all are far from it.
  std::optional<std::int64_t> pointAt(Size size, double x, double y, const Array& points) const;

  Array render(Size size, double scale) override;
  void drag(Size size, double dx, double dy, bool pans) override;
  void zoom(Size size, double x, double y, double factor) override;
  void resetView() override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
  std::shared_ptr<Orbit> orbit_;
  Array cloud_, colours_;
};

/// Spans the bulk of the heights of points [N,3].
ColourMap heightColours(const Array& points);

}  // namespace ks::ui
