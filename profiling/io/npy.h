// NumPy's .npy format, as far as run folders use it: version 1, little-endian, row-major.
#pragma once

#include <string>
#include <string_view>

#include "kernels/core/array.h"

namespace ks {

std::string toNpy(const Array& array);
/// Throws InputError.
Array fromNpy(std::string_view bytes);

/// Of arrays of integers, float32 or float64.
std::string toSafetensors(const Arrays& arrays);

}  // namespace ks
