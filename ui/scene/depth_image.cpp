#include "ui/scene/depth_image.h"

#include <algorithm>
#include <cmath>

namespace ks::ui {

void DepthImage::add(const DepthImage& other) {
  if (!colours) {
    *this = other;
    return;
  }
  auto* ours = colours.data<std::uint8_t>();
  auto* depth = depths.data<float>();
  const auto* theirs = other.colours.data<std::uint8_t>();
  const auto far = other.depths.values<float>();
  for (std::size_t i = 0; i < far.size(); ++i) {
    if (far[i] >= 1 || far[i] > depth[i]) continue;
    depth[i] = far[i];
    std::copy_n(theirs + 3 * i, 3, ours + 3 * i);
  }
}

Array DepthImage::shaded(int reach) const {
  constexpr float kEdgeStrength = 22;
  constexpr float kDarkestEdge = 0.45F;
  Array picture = Array::fromBytes(colours.dtype(), colours.shape(), colours.bytes());
  auto* pixels = picture.data<std::uint8_t>();
  const auto* depth = depths.data<float>();
  const auto height = depths.dim(0);
  const auto width = depths.dim(1);
  for (std::int64_t y = 0; y < height; ++y) {
    for (std::int64_t x = 0; x < width; ++x) {
      // It is inversely proportional to the distance.
      const auto nearness = [&](std::int64_t column, std::int64_t row) {
        return 1 - depth[std::clamp<std::int64_t>(row, 0, height - 1) * width +
                         std::clamp<std::int64_t>(column, 0, width - 1)];
      };
      const float own = nearness(x, y);
      if (own <= 0) continue;
      float behind = 0;
      for (const float other :
           {nearness(x - reach, y), nearness(x + reach, y), nearness(x, y - reach), nearness(x, y + reach)})
        behind += std::max(other - own, 0.0F) / own;
      const float edge = kDarkestEdge + (1 - kDarkestEdge) / (1 + kEdgeStrength * behind);
      const float haze = std::clamp(0.3F + 0.85F * own / static_cast<float>(kNear), 0.6F, 1.3F);
      for (std::uint8_t& channel : std::span(pixels + 3 * (y * width + x), 3))
        channel = static_cast<std::uint8_t>(std::min(static_cast<float>(channel) * edge * haze, 255.0F));
    }
  }
  return picture;
}

}  // namespace ks::ui
