// The pictures of a user's op. Both show the first item of the batch that they are given.
#pragma once

#include "profiling/worker/user_code/free_order.h"

namespace ks {

struct OutputsToDraw {
  const EntryPairing& expected;
  const Problem& problem;
  const Outputs& outputs;
  bool full;  ///< large arrays are not subsampled
};

struct DrawnArrays {
  Arrays arrays{};  ///< empty if no output is drawn that way
  bool hasErrors = false;
};

/// The outputs that are drawn as images, as MapArrays.
DrawnArrays drawImages(const OutputsToDraw& given);
/// The others, as PointArrays.
DrawnArrays drawPoints(const OutputsToDraw& given);

}  // namespace ks
