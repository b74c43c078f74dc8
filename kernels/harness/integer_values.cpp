#include "kernels/harness/integer_values.h"

#include <algorithm>
#include <cmath>

#include "kernels/core/precision.h"
#include "kernels/core/random.h"

namespace ks {

Array smallIntegersLike(const Array& like, std::uint64_t seed, bool withSigns) {
  Random random(seed);
  Array array(DType::Float32, like.shape());
  std::generate_n(array.data<float>(), array.size(), [&] {
    const auto draw = random.integer(0, 3);
    return static_cast<float>((1 + (draw % 2)) * (withSigns && draw >= 2 ? -1 : 1));
  });
  return narrowed(array, like.dtype());
}

bool holdsIntegers(const Array& array) {
  return std::ranges::all_of(array.values<float>(), [](float value) { return value == std::trunc(value); });
}

}  // namespace ks
