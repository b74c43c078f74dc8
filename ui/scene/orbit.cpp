#include "ui/scene/orbit.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace ks::ui {
namespace {

double radians(double degrees) { return degrees * std::numbers::pi / 180; }

}  // namespace

std::vector<float> sampleOf(const Array& values, int column) {
  constexpr std::int64_t kMax = 30'000;
  const auto rows = values.dim(0);
  const auto columns = rows > 0 ? values.size() / rows : 0;
  const auto* all = values.data<float>();
  std::vector<float> sample(std::min(rows, kMax));
  for (std::int64_t i = 0; i < std::ssize(sample); ++i)
    sample[i] = all[i * rows / std::ssize(sample) * columns + column];
  return sample;
}

Orbit Orbit::fitting(const Array& points) {
  Orbit orbit;
  std::vector<float> distances;
  for (int axis = 0; axis < 3; ++axis) {
    const auto coordinates = sampleOf(points, axis);
    const float middle = std::midpoint(percentile(coordinates, 0.1), percentile(coordinates, 0.9));
    orbit.focus.at(axis) = middle;
    distances.resize(coordinates.size());
    for (std::size_t i = 0; i < distances.size(); ++i)
      distances[i] = std::hypot(distances[i], coordinates[i] - middle);
  }
  const double radius = std::min(1.1 * percentile(distances, 1), 1.55 * percentile(distances, 0.7));
  if (radius > 0) orbit.radius = radius;
  return orbit;
}

void Orbit::include(const Array& points) {
  // Perspective pushes what is near the camera outward.
  constexpr double kMargin = 1.25;
  for (std::int64_t i = 0; i < points.dim(0); ++i) {
    const float* point = points.data<float>() + 3 * i;
    const double distance = std::hypot(point[0] - focus[0], point[1] - focus[1], point[2] - focus[2]);
    if (!std::isfinite(distance) || distance * kMargin <= radius) continue;
    const double shift = std::max(distance - radius, 0.0) / 2;
    for (std::size_t axis = 0; axis < 3; ++axis)
      focus.at(axis) += (point[axis] - focus.at(axis)) * shift / distance;
    radius = (distance - shift) * kMargin;
  }
}

void Orbit::closeIn(const Position& point, double nearRadius) {
  if (!std::isfinite(point[0] + point[1] + point[2])) return;
  std::ranges::copy(point, focus.begin());
  radius = nearRadius;
}

Orbit::Axes Orbit::axes() const {
  const double c = std::cos(radians(azimuth));
  const double s = std::sin(radians(azimuth));
  const double flat = std::cos(radians(elevation));
  const double steep = std::sin(radians(elevation));
  // From a right-handed frame whose third axis is up.
  const auto inCloud = [this](double first, double second, double third) {
    Direction direction{};
    direction.at((upAxis.axis + 1) % 3) = first;
    direction.at((upAxis.axis + 2) % 3) = upAxis.sign * second;
    direction.at(upAxis.axis) = upAxis.sign * third;
    return direction;
  };
  return {inCloud(c * flat, s * flat, steep), inCloud(-s, c, 0), inCloud(-c * steep, -s * steep, flat)};
}

double Orbit::distance() const { return radius / std::tan(radians(kViewAngle / 2)); }

Projection::Projection(const Orbit& orbit, Size size)
    : focus_(orbit.focus),
      axes_(orbit.axes()),
      size_(size),
      distance_(orbit.distance()),
      pixelsPerUnit_(std::min(size.width, size.height) / (2 * orbit.radius)) {}

Projection::Place Projection::of(const Position& point) const {
  const auto along = [&](const Orbit::Direction& axis) {
    return (point[0] - focus_[0]) * axis[0] + (point[1] - focus_[1]) * axis[1] +
           (point[2] - focus_[2]) * axis[2];
  };
  const double depth = distance_ - along(axes_.back);
  const double scale = pixelsPerUnit_ * distance_ / depth;
  return {size_.width / 2.0 + along(axes_.right) * scale, size_.height / 2.0 - along(axes_.up) * scale,
          depth};
}

std::optional<std::int64_t> Projection::pointAt(double x, double y, const Array& points) const {
  constexpr double kOnIt = 2.5;
  constexpr double kNearIt = 24;
  std::optional<std::int64_t> found;
  std::pair best(kNearIt * kNearIt, 0.0);
  const auto positions = positionsIn(points);
  for (const Position& position : positions) {
    const Place place = of(position);
    const double away = (place.x - x) * (place.x - x) + (place.y - y) * (place.y - y);
    const std::pair rank(std::max(away, kOnIt * kOnIt), place.depth);
    if (place.depth > 0 && rank < best) {
      best = rank;
      found = &position - positions.data();
    }
  }
  return found;
}

}  // namespace ks::ui
