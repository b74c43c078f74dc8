#include "profiling/pictures/stored.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"

namespace ks {

Array stored(const Run& run, const std::map<std::string, std::string>& paths, const std::string& name,
             DType dtype, const Shape& shape) {
  const auto found = paths.find(name);
  if (found == paths.end()) throw InputError(fmt::format("the run has no array '{}' for this case", name));
  Array array = run.array(found->second);
  const auto fits = [](std::int64_t actual, std::int64_t wanted) {
    return actual == wanted || (wanted == kAny && actual > 0);
  };
  if (array.dtype() != dtype || !std::ranges::equal(array.shape(), shape, fits)) {
    throw InputError(fmt::format("{} is {} {}, which does not fit the run", found->second,
                                 toString(array.shape()), info(array.dtype()).name));
  }
  return array;
}

std::span<const Position> positionsIn(const Array& array) {
  return {reinterpret_cast<const Position*>(array.data<float>()), static_cast<std::size_t>(array.dim(0))};
}

Array positionArray(std::span<const Position> positions) {
  std::vector<Position> kept;
  std::ranges::copy_if(positions, std::back_inserter(kept),
                       [](const Position& p) { return !std::isnan(p[0]); });
  return Array::fromBytes(DType::Float32, {std::ssize(kept), 3}, std::as_bytes(std::span(kept)));
}

}  // namespace ks
