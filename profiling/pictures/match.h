// Explains, from the ground-truth disparity, why attention on a stereo pair matched a pixel as it did.
#pragma once

#include "profiling/pictures/attention.h"

namespace ks {

/// For each pixel of the ground truth, the disparity of the nearer surface that covers its match in the right
/// image. It is infinite where the match lies outside that image, and NaN where it can be seen or is unknown.
Layer occludersOf(const Layer& groundTruth);

/// `occluders` is empty without a ground truth. `searched` is how many disparities were tried, or 0 if not
/// known.
std::string explainMatch(const Attention& data, const Layer& occluders, Attention::Pixel pixel,
                         std::int64_t searched);

}  // namespace ks
