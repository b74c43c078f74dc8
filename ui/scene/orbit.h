// Where a cloud is seen from, and where its points then fall.
#pragma once

#include <optional>

#include "profiling/pictures/stored.h"
#include "ui/scene/scene.h"

namespace ks::ui {

/// The direction of the cloud that points up on the screen.
struct UpAxis {
  int axis = 2;  ///< 0 to 2, for x to z
  float sign = 1;

  float heightOf(const float* point) const { return sign * point[axis]; }
  bool operator==(const UpAxis&) const = default;
};

/// Scenes that share one are linked.
struct Orbit {
  static constexpr double kViewAngle = 35;
  using Direction = std::array<double, 3>;
  struct Axes {
    Direction back, right, up;
  };

  Direction focus{};
  double radius = 1;  ///< of the sphere that fills the view
  double azimuth = 200;
  double elevation = 33;
  UpAxis upAxis{};

  /// Frames the bulk of the points [N,3], so that a few far returns do not shrink the rest to a speck.
  static Orbit fitting(const Array& points);
  /// Widens it, if need be, to hold these points too.
  void include(const Array& points);
  /// Looks at the point from as near as `nearRadius`. One that is not finite changes nothing.
  void closeIn(const Position& point, double nearRadius);
  Axes axes() const;
  /// From the camera to the focus.
  double distance() const;

  bool operator==(const Orbit&) const = default;
};

class Projection {
 public:
  struct Place {
    double x, y;
    double depth;  ///< not above zero behind the camera
  };

  Projection(const Orbit& orbit, Size size);
  Place of(const Position& point) const;
  /// At the focus.
  double pixelsPerUnit() const { return pixelsPerUnit_; }
  /// Which of the points [N,3] is under a pixel: of those that are drawn there the foremost, or else the
  /// nearest; none if all are far from it.
  std::optional<std::int64_t> pointAt(double x, double y, const Array& points) const;

 private:
  Orbit::Direction focus_;
  Orbit::Axes axes_;
  Size size_;
  double distance_, pixelsPerUnit_;
};

/// Enough of a column of `values` for a percentile: at most 30,000, from all over.
std::vector<float> sampleOf(const Array& values, int column = 0);

}  // namespace ks::ui
