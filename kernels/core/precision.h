// Arrays of float32, float16 and bfloat16.
#pragma once

#include "kernels/core/array.h"

namespace ks {

/// An array of 16-bit floats as float32, which loses nothing. Any other comes back as it is.
Array widened(const Array& array);
std::vector<Array> widened(const std::vector<Array>& arrays);
/// A float32 array, rounded to one of the three types.
Array narrowed(const Array& array, DType dtype);
/// Each element cast to the type, from any other. A cast to a narrower integer wraps.
Array castTo(const Array& array, DType dtype);

/// The most by which rounding to one of the three types moves a number of this size.
double roundingOf(double value, DType dtype);
double largestOf(DType dtype);

}  // namespace ks
