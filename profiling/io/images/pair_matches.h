// Disparities that the two images show beyond doubt, to check a ground truth against. They come from
// normalised cross-correlation along the whole row, so neither the exposure nor a range has to be known.
#pragma once

#include <cstdint>
#include <vector>

#include "profiling/io/images/views.h"

namespace ks {

struct PairMatch {
  std::int64_t pixel;  ///< of the left image, counted along its rows
  double disparity;    ///< negative if the match lies to the right
};

/// For those of the pixels whose patch has one clear match.
std::vector<PairMatch> matchPixels(const Views& views, const std::vector<std::int64_t>& pixels);
/// How far a match may be from the true disparity, in pixels.
double matchTolerance(const Views& views);
/// How far the median of many matches may be from it. Interpolating a peak draws it a little towards whole
/// pixels.
double medianMatchTolerance(const Views& views);

}  // namespace ks
