#include "profiling/worker/user_code/tolerances.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/core/precision.h"

namespace ks {
namespace {

// This allows for a few hundred float32 roundings in a row, or a long sum.
constexpr double kDefaultTolerance = 1e-4;
constexpr double kRoundings = 8;
// A float32 sum of some 100,000 positive terms, one after another, stays within this share of its value.
constexpr double kLongSumTolerance = 2e-5;
constexpr double kReferenceErrors = 4;
constexpr std::size_t kNearbyElements = 256;
constexpr double kMaxShareAtDiscontinuities = 0.01;

struct Spread {
  double mean = 0, deviation = 0;
};

Spread spreadOf(std::span<const double> values) {
  std::vector<double> finite;
  std::ranges::copy_if(values, std::back_inserter(finite), [](double value) { return std::isfinite(value); });
  const auto count = static_cast<double>(std::max<std::size_t>(finite.size(), 1));
  Spread spread{std::reduce(finite.begin(), finite.end()) / count};
  for (const double value : finite) spread.deviation += std::abs(value - spread.mean) / count;
  if (spread.deviation == 0 || finite.size() < 16) spread.deviation += std::abs(spread.mean);
  return spread;
}

// Adds a few times the largest error that the reference has nearby. One element's own error may be small by
// chance, and the largest of all may come from far larger values, or from a discontinuity.
void allowForReference(Exact& exact, std::span<const double> own) {
  const auto values = exact.values.values<double>();
  auto* tolerances = exact.tolerances.data<float>();
  for (std::size_t begin = 0; begin < own.size(); begin += kNearbyElements) {
    const std::size_t end = std::min(begin + kNearbyElements, own.size());
    double largest = 0;
    for (std::size_t i = end - std::min(end, kNearbyElements); i < end; ++i) {
      if (const double error = std::abs(own[i] - values[i]); std::isfinite(error))
        largest = std::max(largest, error);
    }
    for (std::size_t i = begin; i < end; ++i) tolerances[i] += static_cast<float>(kReferenceErrors * largest);
  }
}

// Where float32 and float64 fall on different sides of a floor, a comparison or an overflow, the reference's
// own value is the expected one.
void followDiscontinuities(Exact& exact, std::span<const double> own, double maxShare) {
  auto* values = exact.values.data<double>();
  const auto* tolerances = exact.tolerances.data<float>();
  std::vector<std::size_t> apart;
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i] != values[i] && !(std::abs(own[i] - values[i]) <= tolerances[i])) apart.push_back(i);
  }
  if (static_cast<double>(apart.size()) > maxShare * static_cast<double>(own.size())) return;
  for (const std::size_t i : apart) values[i] = own[i];
}

}  // namespace

// Measuring from the mean keeps an offset or an outlier from widening it. It is infinite where the dtype
// cannot hold the value, and zero where the value itself is infinite, as that of a mask is.
Exact withTolerances(const Array& inFloat64, const Array& own, const ToleranceRule& rule) {
  const DType dtype = own.dtype();
  const Array ownValues = castTo(own, DType::Float64);
  Exact exact{ownValues, Array(DType::Float32, own.shape())};
  if (info(dtype).code == KS_TYPE_INT) return exact;
  if (inFloat64) exact.values = castTo(inFloat64, DType::Float64).reshaped(own.shape());
  const auto values = exact.values.values<double>();
  const auto [mean, deviation] = spreadOf(values);
  const double relative =
      rule.relative > 0 ? rule.relative : std::max(kDefaultTolerance, kRoundings * roundingOf(1, dtype));
  const double ofValue = rule.followsReference ? kLongSumTolerance : 0;
  std::ranges::transform(values, exact.tolerances.data<float>(), [&](double value) {
    if (std::isinf(value)) return 0.0F;
    if (!(std::abs(value) <= largestOf(dtype))) return INFINITY;
    return static_cast<float>((relative * (std::abs(value - mean) + deviation)) +
                              (ofValue * std::abs(value)) + (kRoundings * roundingOf(value, dtype)));
  });
  if (rule.followsReference) allowForReference(exact, ownValues.values<double>());
  followDiscontinuities(exact, ownValues.values<double>(),
                        rule.followsReference ? 1 : kMaxShareAtDiscontinuities);
  return exact;
}

}  // namespace ks
