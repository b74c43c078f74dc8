#include "profiling/worker/lower_precision.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/core/precision.h"

namespace ks {
namespace {

constexpr std::int64_t kMinValues = 32;

// float32 has 13 more significant bits than float16 and TF32.
std::int64_t countWithLowBits(const Array& array) {
  return std::ranges::count_if(array.values<float>(), [](float value) {
    return (std::bit_cast<std::uint32_t>(value) & 0x1FFFU) != 0;
  });
}

// Most values are off, and by about 2^-11 or 2^-8 of the output's size, in both directions alike. A mistake
// in an index or a formula gives few large errors, or errors that follow the values.
bool hasRoundingNoise(const Array& expected, const Array& actual) {
  const auto wanted = expected.values<float>();
  const auto got = actual.values<float>();
  double errors = 0;
  double squares = 0;
  double sizes = 0;
  double along = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double error = static_cast<double>(got[i]) - wanted[i];
    errors += std::abs(error);
    squares += error * error;
    sizes += std::abs(wanted[i]);
    along += wanted[i] < 0 ? -error : error;
  }
  const auto count = static_cast<double>(got.size());
  return count >= kMinValues && errors > 2e-6 * sizes && errors < 2e-2 * sizes &&
         errors > 0.3 * std::sqrt(squares * count) && std::abs(along) < 0.95 * errors;
}

}  // namespace

std::optional<std::string> findRoundedTo16Bits(const OpSpec& spec, const Outputs& expected,
                                               const Outputs& actual) {
  for (std::size_t port = 0; port < actual.size(); ++port) {
    if (actual[port].dtype() == DType::Float32 && countWithLowBits(actual[port]) == 0 &&
        countWithLowBits(expected[port]) >= std::max(kMinValues, expected[port].size() / 4) &&
        hasRoundingNoise(expected[port], actual[port]))
      return fmt::format("every value of '{}' has been rounded to 16 bits", spec.outputs[port].name);
  }
  return std::nullopt;
}

Judgement namedIfLowerPrecision(const OpSpec& spec, const Outputs& expected, const Outputs& actual,
                                Judgement wrong) {
  if (const auto rounded = findRoundedTo16Bits(spec, expected, actual))
    return faulty(fault::kLowerPrecision, *rounded + "; " + wrong.reason, wrong.worst);
  if (actual[0].dtype() == DType::Float32 && hasRoundingNoise(expected[0], actual[0]))
    wrong.reason +=
        "; these errors are as small and as evenly spread as those of TF32 or 16-bit arithmetic, and "
        "Triton's "
        "tl.dot uses TF32 unless it is given input_precision=\"ieee\"";
  return wrong;
}

Array withoutFloat16Overflow(const Array& expected, const Array& actual) {
  if (actual.dtype() != DType::Float32 || actual.size() != expected.size()) return actual;
  // Rounding errors may carry a value just under the limit over it.
  const double limit = 0.99 * largestOf(DType::Float16);
  Array result(DType::Float32, actual.shape());
  std::ranges::transform(expected.values<float>(), actual.values<float>(), result.data<float>(),
                         [&](float wanted, float got) {
                           return std::abs(wanted) > limit && got == wanted * INFINITY ? wanted : got;
                         });
  return result;
}

}  // namespace ks
