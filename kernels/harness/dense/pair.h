// A pair at the size that a dense op runs on. Stereo networks too work at a fraction of their images' size.
#pragma once

#include "kernels/core/array.h"
#include "kernels/core/spec.h"

namespace ks {

/// Each side divided by the parameter `shrink`; the ground truth and the calibration follow.
Arrays shrunkPair(const Arrays& pair, const Params& params);

/// If `shrink` is not given, sets it to the smallest factor at which the problem has at most `maxElements`. A
/// full-size pixel takes `perPixel` elements; with `alongRows` that count shrinks too, as disparities do.
/// Throws InputError if a given factor leaves no pixel.
void resolveShrink(const Arrays& pair, Params& params, double perPixel, bool alongRows, double maxElements);

/// "H" and "W" of the images, divided by the parameter `shrink` if there is one, and "N", their pixels.
Axes imageAxes(const Arrays& pair, const Params& params);

/// Throws InputError if a tensor of this shape could not be run.
void requireRunnableSize(const char* name, const Shape& shape);

}  // namespace ks
