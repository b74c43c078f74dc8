#include "kernels/core/pictures/array_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"

namespace ks {

Array ArrayReader::required(const std::string& name, DType dtype, const Shape& shape) const {
  const auto found = paths_.find(name);
  if (found == paths_.end()) throw InputError(fmt::format("the run has no array '{}' for this case", name));
  Array array = load_(found->second);
  const auto fits = [](std::int64_t actual, std::int64_t expected) {
    return actual == expected || (expected == kAnyLength && actual > 0);
  };
  if (array.dtype() != dtype || !std::ranges::equal(array.shape(), shape, fits)) {
    throw InputError(fmt::format("{} is {} {}, which does not fit the run", found->second,
                                 toString(array.shape()), info(array.dtype()).name));
  }
  return array;
}

void requireValidArray(bool valid, const std::string& name) {
  if (!valid) throw InputError(fmt::format("the run's array '{}' is damaged", name));
}

std::int64_t clampedIndex(double position, std::int64_t size) {
  return static_cast<std::int64_t>(std::fmin(std::fmax(position, 0), static_cast<double>(size - 1)));
}

Arrays withoutAbsent(Arrays arrays) {
  std::erase_if(arrays, [](const auto& entry) { return !entry.second; });
  return arrays;
}

}  // namespace ks
