#pragma once

#include <optional>

#include "kernels/api/array.h"
#include "kernels/api/json.h"
#include "profiling/inputs/file.h"

namespace ks {

/// The left view's true disparity, as [H,W] float32 with NaN where it is unknown, from an image or an array.
/// `left` and `right` are [H,W,3] uint8. What is assumed goes to `notes`. Throws InputError.
Array readTruth(Source& source, std::optional<double> scale, const Array& left, const Array& right,
                std::vector<std::string>& notes);

Json describeTruth(const Array& truth);

/// Throws InputError unless that is the left image's size.
void requireSameSize(std::int64_t width, std::int64_t height, const Array& left);

}  // namespace ks
