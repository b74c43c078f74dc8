#include "profiling/pictures/match.h"

#include <algorithm>
#include <cmath>

#include "profiling/base/language.h"

namespace ks {
namespace {

// In pixels. The metric bad2 has the same threshold.
constexpr float kMaxDisparityError = 2;

}  // namespace

Layer occludersOf(const Layer& groundTruth) {
  Layer occluders{Array(DType::Float32, groundTruth.pixels.shape()), groundTruth.stride};
  const auto width = groundTruth.pixels.dim(1);
  const auto stride = static_cast<float>(groundTruth.stride);
  std::vector<float> nearest(width);
  for (std::int64_t y = 0; y < groundTruth.pixels.dim(0); ++y) {
    const float* row = groundTruth.pixels.data<float>() + y * width;
    const auto landing = [&](std::int64_t x) { return static_cast<float>(x) - row[x] / stride; };
    const auto isInside = [&](float at) { return at >= -0.5F && at < static_cast<float>(width) - 0.5F; };
    std::ranges::fill(nearest, -INFINITY);
    for (std::int64_t x = 0; x < width; ++x) {
      // A point covers both pixels that it lands between, or a slanted surface would have holes.
      for (const float at : {std::floor(landing(x)), std::ceil(landing(x))}) {
        if (isInside(at)) nearest[std::lround(at)] = std::max(nearest[std::lround(at)], row[x]);
      }
    }
    float* hidden = occluders.pixels.data<float>() + y * width;
    for (std::int64_t x = 0; x < width; ++x) {
      const float front = isInside(landing(x)) ? nearest[std::lround(std::max(landing(x), 0.0F))] : INFINITY;
      hidden[x] = front > row[x] + stride + 0.5F ? front : NAN;
    }
  }
  return occluders;
}

std::string explainMatch(const Attention& data, const Layer& occluders, Attention::Pixel pixel,
                         std::int64_t searched) {
  if (!occluders.pixels) return phrase("This pair has no ground truth, so the match cannot be checked.");
  const auto at = [&](const Layer& layer) {
    return layer.pixels.data<float>()[layer.indexAt(pixel.x, pixel.y)];
  };
  const float groundTruth = at(data.groundTruth);
  if (!std::isfinite(groundTruth)) return phrase("The ground truth has no disparity at this pixel.");
  const float x = static_cast<float>(pixel.x) - groundTruth;
  const float error = std::abs(at(data.kernel.disparity) - groundTruth);
  const float occluder = at(occluders);
  if (error <= kMaxDisparityError)
    return std::isnan(occluder)
               ? phrase("The match is right, to {:.1f} px.", error)
               : phrase("The match is right, to {:.1f} px, though the right camera cannot see this pixel.",
                        error);
  std::string cause;
  const auto matches = data.matchesOf(pixel);
  const auto correct = std::ranges::find_if(matches, [&](const Attention::Match& match) {
    return std::abs(static_cast<float>(match.x) - x) <= kMaxDisparityError && match.weight > 0;
  });
  if (std::abs(at(data.reference.disparity) - groundTruth) <= kMaxDisparityError) {
    cause = phrase("the reference has it right, so the kernel is at fault");
  } else if (std::isinf(occluder)) {
    cause = phrase("it is occluded, since its true match, x {:.0f}, lies outside the right image", x);
  } else if (!std::isnan(occluder)) {
    cause = phrase(
        "it is occluded. In the right image a nearer surface (disparity {:.0f}, against {:.0f}) covers its "
        "true match at x {:.0f}",
        occluder, groundTruth, x);
  } else if (searched > 0 && groundTruth >= static_cast<float>(searched)) {
    cause =
        phrase("its ground-truth disparity, {:.0f}, is beyond the {} that were searched. Raise `disparities`",
               groundTruth, searched);
  } else if (correct != matches.end()) {
    cause = phrase(
        "its true match at x {:.0f} gets only {:.0f}% of the weight, and the output blends it with the "
        "others",
        x, 100 * correct->weight);
  } else {
    cause = phrase(
        "its true match at x {:.0f} can be seen, but other places look more alike, as on plain or repeating "
        "texture",
        x);
  }
  return phrase("The match is off by {:.1f} px: {}.", error, cause);
}

}  // namespace ks
