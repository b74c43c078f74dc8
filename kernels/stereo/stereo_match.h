// Matches a rectified pair without trained weights, to give the dense ops inputs that mean something.
//
// A pixel is described by its 7x7 neighbourhood: 48 channels of tanh((neighbour - centre) / 4) on grey from
// 0 to 255, scaled to unit length. A disparity's score is the dot product of the left and right
// descriptions, averaged over 7x7 pixels.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/core/array.h"

namespace ks {

inline constexpr int kMatches = 4;
inline constexpr std::int64_t kDescriptionChannels = 48;

/// A left pixel's best matches, the best first. Near the left edge, where fewer exist, the rest have a
/// disparity of 0 and a score of minus infinity.
struct Matches {
  std::array<std::uint16_t, kMatches> disparity;
  std::array<float, kMatches> score;
};

/// Images are [H,W,3] uint8. Tries the disparities from 0 to `disparities` - 1.
std::vector<Matches> matchRows(const Array& left, const Array& right, int disparities);

/// [48,H,W] float32.
Array describePixels(const Array& image);
/// [H*W,48] float32: the descriptions before the tanh.
Array neighbourDifferences(const Array& image);

/// [D,H,W] float32: every disparity's score, and minus infinity where x < d.
Array scoreVolume(const Array& left, const Array& right, int disparities);

/// [H,W] float32, to a fraction of a pixel; NaN where no match is clearly the best.
Array clearDisparities(const Array& left, const Array& right);

/// How many disparities the pair needs, from a match of smaller copies. Never more than the width.
std::int64_t estimateDisparities(const Array& left, const Array& right);

}  // namespace ks
