// A pair at the size that a dense op runs on. Stereo networks too work at a fraction of their images' size.
#pragma once

#include "kernels/core/array.h"
#include "kernels/core/spec.h"

namespace ks {

/// Each side divided by the parameter `shrink`; the ground truth and the calibration follow.
Arrays shrunkPair(const Arrays& pair, const Params& params);

/// Unless it is given, sets `shrink` to the least at which the pair has at most `maxElements`, where each
/// pixel has `perPixel` at full size and, if `alongRows`, fewer as it shrinks. Throws InputError for a given
/// one that leaves no pixel.
void resolveShrink(const Arrays& pair, Params& params, double perPixel, bool alongRows, double maxElements);

/// "H" and "W" of the images, divided by the parameter `shrink` if there is one, and "N", their pixels.
Axes imageAxes(const Arrays& pair, const Params& params);

/// Throws InputError if a tensor of this shape could not be run.
void requireRunnableSize(const char* name, const Shape& shape);

}  // namespace ks
