// The built-in sample: one street, seen by a spinning LiDAR and by a stereo camera.
#include <algorithm>
#include <future>
#include <limits>
#include <numbers>

#include "kernels/core/random.h"
#include "profiling/io/input.h"
#include "profiling/io/sample/street.h"

namespace ks {
namespace {

using sample::Scene;
using sample::Vec;

// Like a 64-beam scanner on a car's roof, but tilted up enough to see the trees and house fronts.
Cloud sweep(const Scene& scene) {
  constexpr int kBeams = 64;
  constexpr int kSteps = 1900;
  constexpr float kRadiansPerDegree = std::numbers::pi_v<float> / 180;
  constexpr Vec kSensor{0, 0, 1.9F};
  Random random(5);
  Cloud cloud;
  cloud.format = "ray-cast LiDAR sweep";
  for (int beam = 0; beam < kBeams; ++beam) {
    const float elevation = (15 - 38.0F * static_cast<float>(beam) / (kBeams - 1)) * kRadiansPerDegree;
    const float phase = random.uniform();
    for (int step = 0; step < kSteps; ++step) {
      const float azimuth = (static_cast<float>(step) + phase) * 360 / kSteps * kRadiansPerDegree;
      const Vec direction{std::cos(elevation) * std::cos(azimuth), std::cos(elevation) * std::sin(azimuth),
                          std::sin(elevation)};
      const auto hit = scene.cast(kSensor, direction, 100);
      if (!hit) continue;
      // A beam goes some way into leaves.
      const float depth = hit->solid->surface == sample::Surface::Foliage ? random.uniform(0, 0.5F)
                                                                          : 0.012F * random.normal();
      const Vec p = direction * (hit->distance + depth);
      cloud.add({p.x, p.y, p.z});
    }
  }
  return cloud;
}

constexpr int kWidth = 576;
constexpr int kHeight = 312;
constexpr float kHorizonRow = 170;
constexpr float kFocalPixels = 470;
constexpr float kBaseline = 0.5F;

Vec rayThrough(float column, float row) {
  return {1, (kWidth / 2.0F - 0.5F - column) / kFocalPixels, (kHorizonRow - 0.5F - row) / kFocalPixels};
}

Array photograph(const Scene& scene, Vec eye) {
  Array image(DType::UInt8, {kHeight, kWidth, 3});
  auto* colour = image.data<std::uint8_t>();
  constexpr std::array<std::array<float, 2>, 4> kRotatedGrid{
      {{-0.125F, -0.375F}, {0.375F, -0.125F}, {0.125F, 0.375F}, {-0.375F, 0.125F}}};
  for (int row = 0; row < kHeight; ++row) {
    for (int column = 0; column < kWidth; ++column) {
      Vec sum;
      for (const auto& [right, down] : kRotatedGrid) {
        const Vec direction = rayThrough(static_cast<float>(column) + right, static_cast<float>(row) + down);
        sum = sum + sample::shade(scene, scene.cast(eye, direction, 300), direction);
      }
      for (const float channel : {sum.x, sum.y, sum.z}) {
        *colour++ = static_cast<std::uint8_t>(
            std::lround(255 * std::clamp(channel / kRotatedGrid.size(), 0.0F, 1.0F)));
      }
    }
  }
  return image;
}

// A ray's direction has an x of one, so a hit's distance is its depth. The sky's disparity is unknown.
Array trueDisparity(const Scene& scene, Vec eye) {
  Array truth(DType::Float32, {kHeight, kWidth});
  auto* disparity = truth.data<float>();
  for (int row = 0; row < kHeight; ++row) {
    for (int column = 0; column < kWidth; ++column) {
      const auto hit = scene.cast(eye, rayThrough(static_cast<float>(column), static_cast<float>(row)), 300);
      *disparity++ = hit ? kFocalPixels * kBaseline / hit->distance : std::numeric_limits<float>::quiet_NaN();
    }
  }
  return truth;
}

}  // namespace

Input sampleInput(const std::string& kind) {
  if (kind == kGenerated) {
    const std::string name = "generated tensors";
    return {kind, name, {}, {kind, name}};
  }
  const Scene scene = sample::makeStreet();
  if (kind == kCloud) {
    Cloud cloud = sweep(scene);
    return cloudInput("built-in street sweep", cloud);
  }
  constexpr Vec kLeftEye{0, 0, 1.65F};
  auto right = std::async(std::launch::async, photograph, std::cref(scene), kLeftEye - Vec{0, kBaseline, 0});
  const Array left = photograph(scene, kLeftEye);
  Input pair = pairInput("built-in street pair", left, right.get(), trueDisparity(scene, kLeftEye));
  setCalibration(pair, {kFocalPixels, kWidth / 2.0 - 0.5, kHorizonRow - 0.5, 0, kBaseline}, "built-in");
  return pair;
}

}  // namespace ks
