#pragma once

#include "kernels/core/array.h"

namespace ks::downsample {

/// [H,W] int32 labels for an image [H,W,3], by a few rounds of k-means over colour and place, as in SLIC. The
/// centres begin `size` pixels apart.
Array superpixels(const Array& image, std::int64_t size);

/// The image, darker where two labels meet.
Array outlined(const Array& image, const Array& labels);

}  // namespace ks::downsample
