// What the channels of attention's output mean on a stereo pair. The op writes them; the window reads them.
#pragma once

#include <cstdint>

namespace ks::warped {

/// Red, green and blue from 0 to 1, then the x coordinate in the right image, then a channel of ones.
inline constexpr int kChannels = 5;
inline constexpr int kX = 3;
inline constexpr int kOne = 4;

/// Each level gets this share of the weight of the one before it.
inline constexpr float kLevelFalloff = 0.125F;

/// Dividing by the channel of ones undoes the weight that was lost outside the image.
inline float disparity(const float* pixel, std::int64_t x) {
  return static_cast<float>(x) - pixel[kX] / pixel[kOne];
}

}  // namespace ks::warped
