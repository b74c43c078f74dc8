#include "kernels/harness/points/scenes.h"

#include <algorithm>
#include <cmath>

namespace ks {
namespace {

// In metres from the camera, which looks along y.
constexpr Box kRoomWalls{{-2.5F, -1, -1.4F}, {2, 5, 1.3F}};
constexpr std::array<Box, 3> kFurniture{{{{-2.5F, 2.5F, -1.4F}, {-0.6F, 4.6F, -0.8F}},
                                         {{0.2F, 1.6F, -1.4F}, {1.1F, 2.4F, -0.65F}},
                                         {{1.4F, 3, -1.4F}, {2, 4.5F, 0.6F}}}};

// The multiples of a direction at which a ray from the origin enters a box and leaves it.
std::pair<float, float> crossingOf(const Box& box, Point direction) {
  std::pair<float, float> crossing{0, INFINITY};
  for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
    const float toLow = box.low.*axis / direction.*axis;
    const float toHigh = box.high.*axis / direction.*axis;
    crossing = {std::max(crossing.first, std::min(toLow, toHigh)),
                std::min(crossing.second, std::max(toLow, toHigh))};
  }
  return crossing;
}

Point scaledBy(Point p, float scale) { return {p.x * scale, p.y * scale, p.z * scale}; }

Point seenInRoom(Random& random) {
  const Point direction{random.uniform(-0.7F, 0.7F), 1, random.uniform(-0.8F, 0.2F)};
  float depth = crossingOf(kRoomWalls, direction).second;
  for (const Box& box : kFurniture) {
    if (const auto [enters, leaves] = crossingOf(box, direction); enters < leaves)
      depth = std::min(depth, enters);
  }
  return scaledBy(direction, depth * (1 + (0.002F * random.normal())));
}

Point pointInScene(Scene scene, bool inSecondHalf, Random& random) {
  const auto anyOf = [&](std::int64_t count) { return static_cast<float>(random.integer(0, count - 1)); };
  const Point p{random.uniform(), random.uniform(), random.uniform()};
  switch (scene) {
    case Scene::FarClusters:
      return {p.x + (inSecondHalf ? 5000.0F : 0.0F), p.y, p.z};
    case Scene::ManyClusters:
      return {p.x + (900 * anyOf(5)), p.y + (900 * anyOf(5)), p.z + (900 * anyOf(5))};
    case Scene::HeavyTail: {
      const Point direction{random.normal(), random.normal(), random.normal()};
      return scaledBy(direction,
                      std::exp(3 * random.normal()) / std::sqrt(squaredDistance(direction, Point{})));
    }
    case Scene::NestedScales:
      return scaledBy({p.x + 1, p.y, p.z}, std::pow(30.0F, -anyOf(8)));
    case Scene::HalfPadding:
      return inSecondHalf ? Point{0.5F, 0.5F, 0.5F} : p;
    case Scene::Room:
      break;
  }
  return seenInRoom(random);
}

}  // namespace

Array makeScene(Scene scene, std::int64_t batch, std::int64_t count, Random& random) {
  std::vector<Point> points(batch * count);
  for (std::int64_t i = 0; i < std::ssize(points); ++i)
    points[i] = pointInScene(scene, i % count >= count / 2, random);
  return asClouds(points, batch);
}

}  // namespace ks
