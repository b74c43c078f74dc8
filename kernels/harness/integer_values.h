// Float tensors that hold small integers, whose products and sums are exact.
#pragma once

#include "kernels/core/array.h"

namespace ks {

/// In the shape and type of `like`: seeded values of 1 and 2, or also of -1 and -2 if `withSigns`.
Array smallIntegersLike(const Array& like, std::uint64_t seed, bool withSigns = false);
/// Of a float32 array.
bool holdsIntegers(const Array& array);

}  // namespace ks
