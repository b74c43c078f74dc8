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

// The 99th percentile of a sample, so that the elements at a discontinuity do not count.
double usualError(std::span<const double> exact, std::span<const double> own) {
  constexpr std::size_t kSample = 100'003;
  std::vector<double> errors;
  for (std::size_t i = 0; i < exact.size(); i += (exact.size() / kSample) | 1U) {
    if (const double error = std::abs(own[i] - exact[i]); std::isfinite(error)) errors.push_back(error);
  }
  if (errors.empty()) return 0;
  const auto place = errors.begin() + std::ssize(errors) * 99 / 100;
  std::ranges::nth_element(errors, place);
  return *place;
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
  const double floor =
      rule.followsReference ? kReferenceErrors * usualError(values, ownValues.values<double>()) : 0;
  std::ranges::transform(values, exact.tolerances.data<float>(), [&](double value) {
    if (std::isinf(value)) return 0.0F;
    if (!(std::abs(value) <= largestOf(dtype))) return INFINITY;
    return static_cast<float>((relative * (std::abs(value - mean) + deviation)) +
                              (ofValue * std::abs(value)) + (kRoundings * roundingOf(value, dtype)) + floor);
  });
  followDiscontinuities(exact, ownValues.values<double>(),
                        rule.followsReference ? 1 : kMaxShareAtDiscontinuities);
  return exact;
}

}  // namespace ks
