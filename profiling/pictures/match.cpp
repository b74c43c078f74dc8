#include "profiling/pictures/match.h"

#include <algorithm>
#include <cmath>

#include "profiling/base/language.h"

namespace ks {
namespace {

// As the metric bad2 has it.
constexpr float kRightWithin = 2;

}  // namespace

Layer occludersOf(const Layer& truth) {
  Layer occluders{Array(DType::Float32, truth.pixels.shape()), truth.stride};
  const auto width = truth.pixels.dim(1);
  const auto stride = static_cast<float>(truth.stride);
  std::vector<float> nearest(width);
  for (std::int64_t y = 0; y < truth.pixels.dim(0); ++y) {
    const float* row = truth.pixels.data<float>() + y * width;
    const auto landing = [&](std::int64_t x) { return static_cast<float>(x) - row[x] / stride; };
    const auto isInside = [&](float at) { return at >= -0.5F && at < static_cast<float>(width) - 0.5F; };
    std::ranges::fill(nearest, -INFINITY);
    for (std::int64_t x = 0; x < width; ++x) {
      // On both pixels that it lands between, or a slanted surface would have holes.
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
  if (!occluders.pixels)
    return phrase("This pair has no true disparity, so nothing says whether the match is right.");
  const auto at = [&](const Layer& layer) {
    return layer.pixels.data<float>()[layer.indexAt(pixel.x, pixel.y)];
  };
  const float truth = at(data.truth);
  if (!std::isfinite(truth)) return phrase("The true disparity is not known at this pixel.");
  const float x = static_cast<float>(pixel.x) - truth;
  const float error = std::abs(at(data.kernel.disparity) - truth);
  const float occluder = at(occluders);
  if (error <= kRightWithin)
    return std::isnan(occluder)
               ? phrase("The match is right, to {:.1f} px.", error)
               : phrase("The match is right, to {:.1f} px, though the right camera cannot see this pixel.",
                        error);
  std::string cause;
  const auto looks = data.looksFrom(pixel);
  const auto right = std::ranges::find_if(looks, [&](const Attention::Look& look) {
    return std::abs(static_cast<float>(look.x) - x) <= kRightWithin && look.weight > 0;
  });
  if (std::abs(at(data.reference.disparity) - truth) <= kRightWithin) {
    cause = phrase("the reference has it right, so the kernel is at fault");
  } else if (std::isinf(occluder)) {
    cause = phrase("it is occluded, since its true match, x {:.0f}, lies outside the right image", x);
  } else if (!std::isnan(occluder)) {
    cause = phrase(
        "it is occluded. In the right image a nearer surface (disparity {:.0f}, against {:.0f}) covers its "
        "true match at x {:.0f}",
        occluder, truth, x);
  } else if (searched > 0 && truth >= static_cast<float>(searched)) {
    cause = phrase("its true disparity, {:.0f}, is beyond the {} that were searched. Raise `disparities`",
                   truth, searched);
  } else if (right != looks.end()) {
    cause = phrase(
        "its true match at x {:.0f} gets only {:.0f}% of the weight, and the output blends it with the "
        "others",
        x, 100 * right->weight);
  } else {
    cause = phrase(
        "its true match at x {:.0f} can be seen, but other places look more alike, as on plain or repeating "
        "texture",
        x);
  }
  return phrase("The match is off by {:.1f} px: {}.", error, cause);
}

}  // namespace ks
