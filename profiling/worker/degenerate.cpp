#include "profiling/worker/degenerate.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/precision.h"

namespace ks {
namespace {

template <class T>
std::string whyDegenerate(const std::string& name, const Array& output) {
  const auto values = output.values<T>();
  const auto repeatsEvery = [&](std::size_t period) {
    return values.size() > period &&
           std::ranges::equal(values.subspan(period), values.first(values.size() - period),
                              [](T a, T b) { return a == b || (std::isnan(a) && std::isnan(b)); });
  };
  if (repeatsEvery(1)) return fmt::format("every element of the reference's '{}' is {}", name, values[0]);
  // The items of a batch may be copies of one cloud, so there must be several rows in each.
  const Shape& shape = output.shape();
  if (shape.size() >= 3 && output.size() > shape.front() * shape.back() && repeatsEvery(shape.back()))
    return fmt::format("every row of the reference's '{}' is the same", name);
  return "";
}

}  // namespace

std::string whyDegenerate(const OpSpec& spec, const Outputs& answer) {
  const Array output = widened(Outputs{answer.at(0)})[0];
  const std::string& name = spec.outputs[0].name;
  if (output.dtype() == DType::Int32) return whyDegenerate<std::int32_t>(name, output);
  return output.dtype() == DType::Int64 ? whyDegenerate<std::int64_t>(name, output)
                                        : whyDegenerate<float>(name, output);
}

}  // namespace ks
