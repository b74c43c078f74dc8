// Sparse, unambiguous matches between the two images, for checking a ground truth. They come from normalised
// cross-correlation along the whole row, so neither the exposure nor the disparity range has to be known.
#pragma once

#include <cstdint>
#include <vector>

#include "profiling/io/images/views.h"

namespace ks {

struct PairMatch {
  std::int64_t pixel;  ///< of the left image, counted along its rows
  double disparity;    ///< negative if the match lies to the right
};

/// Returns a match for each of the pixels whose patch has one clear correlation peak.
std::vector<PairMatch> matchPixels(const Views& views, const std::vector<std::int64_t>& pixels);
/// How far a match may be from the true disparity, in pixels.
double matchTolerance(const Views& views);
/// How far the median of many matches may be from it. Interpolating a peak draws it a little towards whole
/// pixels.
double medianMatchTolerance(const Views& views);

}  // namespace ks
