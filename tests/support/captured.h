#pragma once

#include "tests/support/writers.h"

namespace ks::test {

inline Array uniform(Shape shape, Random& random) {
  Array array(DType::Float32, std::move(shape));
  for (float& value : std::span(array.data<float>(), array.size())) value = random.uniform();
  return array;
}

/// An encoder's: two heads, levels of 8 × 12 and 4 × 6, and every sample at a quarter of the width and half
/// the height.
inline Arrays capturedAttention() {
  Random random(1);
  Array locations(DType::Float32, {1, 120, 2, 2, 3, 2});
  for (std::int64_t i = 0; i < locations.size(); ++i) locations.data<float>()[i] = i % 2 == 0 ? 0.25F : 0.5F;
  return {{"value", uniform({1, 120, 2, 4}, random)},
          {"shapes", Array::of<std::int32_t>({2, 2}, {8, 12, 4, 6})},
          {"locations", locations},
          {"weights", uniform({1, 120, 2, 2, 3}, random)}};
}

}  // namespace ks::test
