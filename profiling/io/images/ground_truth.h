#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/core/calibration.h"
#include "kernels/core/json.h"
#include "profiling/io/facts.h"
#include "profiling/io/images/views.h"
#include "profiling/io/source.h"

namespace ks {

struct GroundTruth {
  Array disparities;  ///< of the left view: [H,W] float32, with NaN where it is unknown
  /// Whether it agrees with the pair; unset if the images cannot tell.
  std::optional<bool> fits{};
  std::vector<std::string> notes{};
};

/// Reads a ground truth in whichever of the data sets' encodings agrees with the pair. If none does, it
/// throws InputError with the likely cause, unless `scale` is given, which is then applied all the same. It
/// also throws for the right view's ground truth.
GroundTruth readGroundTruth(Source& source, const Views& views, std::optional<double> scale,
                            const std::optional<Calibration>& calibration);
GroundTruthFacts describeGroundTruth(const Array& truth);

}  // namespace ks
