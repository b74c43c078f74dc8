// A pair's disparity, as a coloured cloud.
#include <fmt/format.h>

#include <cmath>

#include "kernels/stereo/stereo_match.h"
#include "profiling/io/input.h"

namespace ks {

Input cloudOfPair(const Input& pair) {
  if (pair.kind != kPair)
    throw InputError(pair.name + " is not a stereo pair, so it has no disparity to make a cloud of");
  const Array& left = pair.arrays.at("left");
  const bool hasGroundTruth = pair.arrays.contains("truth");
  const Array disparities =
      hasGroundTruth ? pair.arrays.at("truth") : clearDisparities(left, pair.arrays.at("right"));
  const Calibration camera = Calibration::of(pair.arrays);

  Cloud cloud;
  cloud.format = hasGroundTruth ? "from the ground truth" : "from the pair's clear matches";
  cloud.begin({.colour = true, .white = 255}, disparities.size());
  const auto* disparity = disparities.data<float>();
  const auto* colour = left.data<std::uint8_t>();
  for (std::int64_t y = 0; y < left.dim(0); ++y) {
    for (std::int64_t x = 0; x < left.dim(1); ++x, ++disparity, colour += 3) {
      const double depth = camera.depthAt(*disparity);
      if (!std::isfinite(depth) || depth <= 0) continue;
      const double pixelSize = depth / camera.focal;
      cloud.add({depth, (camera.cx - static_cast<double>(x)) * pixelSize,
                 (camera.cy - static_cast<double>(y)) * pixelSize, static_cast<double>(colour[0]),
                 static_cast<double>(colour[1]), static_cast<double>(colour[2]), 0});
    }
  }
  if (cloud.rows() == 0) throw InputError(pair.name + " has no pixel whose disparity gives a depth");
  if (!pair.arrays.contains("calibration"))
    cloud.note(fmt::format("there is no calibration, so the size is a guess: {}", Calibration::kDefault));
  Input input = cloudInput("cloud of " + pair.name, cloud);
  input.facts.files = pair.facts.files;
  return input;
}

}  // namespace ks
