// A block matcher for rectified stereo pairs. It needs no trained weights, and gives the dense ops realistic
// inputs.
//
// A pixel's descriptor comes from its 7x7 neighbourhood: 48 channels of tanh((neighbour - centre) / 4) on
// grey levels from 0 to 255, normalised to unit length. The score of a disparity is the dot product of the
// left and right descriptors, averaged over a 7x7 window.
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

/// Returns the descriptors, as [48,H,W] float32.
Array describePixels(const Array& image);
/// Returns the descriptors before the tanh and the normalisation, as [H*W,48] float32.
Array neighbourDifferences(const Array& image);

/// Returns the score of every disparity, as [D,H,W] float32. It is minus infinity where x < d.
Array scoreVolume(const Array& left, const Array& right, int disparities);

/// Returns sub-pixel disparities, as [H,W] float32. A pixel whose best match is weak or ambiguous is NaN.
Array clearDisparities(const Array& left, const Array& right);

/// Estimates the disparity range of a pair by matching downscaled copies. The result never exceeds the width.
std::int64_t estimateDisparities(const Array& left, const Array& right);

}  // namespace ks
