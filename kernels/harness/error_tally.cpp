#include "kernels/harness/error_tally.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/core/precision.h"

namespace ks {

double shareOfTolerance(double expected, double actual, double tolerance) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected)) || !std::isfinite(tolerance))
    return 0;
  const double share = std::abs(actual - expected) / (tolerance + std::numeric_limits<float>::min());
  return std::isnan(share) ? std::numeric_limits<double>::infinity() : share;
}

double toleranceIn(DType dtype, double value, double tolerance) {
  if (dtype == DType::Float32) return tolerance;
  const double size = std::abs(value) + tolerance;
  return size <= largestOf(dtype) ? tolerance + roundingOf(size, dtype) : HUGE_VAL;
}

ErrorTally::ErrorTally(std::string port, const Array& expected, const Array& actual)
    : port_(std::move(port)), actual_(actual.values<float>()) {
  if (expected.dtype() == DType::Float64) {
    exact_ = expected.values<double>();
  } else {
    expected_ = expected.values<float>();
  }
}

void ErrorTally::add(std::int64_t index, double tolerance) {
  if (!std::isfinite(tolerance)) ++unchecked_;
  const double ratio = shareOfTolerance(expectedAt(index), actual_[index], tolerance);
  if (ratio == 0) return;
  if (ratio > 1) ++beyond_;
  // A NaN error compares false, and is reported as the worst value instead.
  const double error = std::abs(actual_[index] - expectedAt(index));
  if (error > absolute_.error) absolute_ = {error, tolerance};
  if (const double size = std::abs(expectedAt(index)); size > tolerance && error / size > relative_.error)
    relative_ = {error / size, tolerance / size};
  if (worst_.size() == kWorstKept) {
    if (ratio <= worst_.front().ratio) return;
    std::ranges::pop_heap(worst_, std::less<>());
    worst_.pop_back();
  }
  worst_.push_back({ratio, index});
  std::ranges::push_heap(worst_, std::less<>());
}

std::string ErrorTally::describeMaxErrors() const {
  std::string text =
      fmt::format("in '{}'{}, the max absolute error is {:.2g} (tolerance {:.2g})", port_,
                  exact_.empty() ? "" : " against float64", absolute_.error, absolute_.tolerance);
  if (relative_.error > 0)
    text += fmt::format(" and the max relative error is {:.2g} (tolerance {:.2g})", relative_.error,
                        relative_.tolerance);
  return text;
}

double ErrorTally::worstShare() const {
  return worst_.empty() ? 0 : std::ranges::max(worst_, {}, &Excess::ratio).ratio;
}

Judgement ErrorTally::judgement(std::string_view rowName, std::int64_t rows, std::int64_t width) const {
  return judgement(
      [&](std::int64_t i) { return fmt::format("{} {} channel {}", rowName, i / width % rows, i % width); });
}

Judgement ErrorTally::judgement(const std::function<std::string(std::int64_t)>& place) const {
  if (unchecked_ == std::ssize(actual_)) return {Verdict::Equivalent, "no value could be checked", {}};
  if (worst_.empty())
    return {Verdict::Equivalent,
            exact_.empty() ? "equal in value, though not bit for bit" : "equal to the float64 result",
            {}};
  auto sorted = worst_;
  std::ranges::sort_heap(sorted, std::less<>());
  Judgement result{beyond_ > 0 ? Verdict::Wrong : Verdict::Equivalent, "", {}};
  for (const auto& [ratio, i] : sorted) result.worst.push_back({port_, i, expectedAt(i), actual_[i]});
  std::vector<std::string> clauses;
  if (const std::int64_t i = sorted.front().index; beyond_ > 0)
    clauses.push_back(
        fmt::format("{} of {} values are beyond tolerance; the worst, {}, is {:.6g}, not {:.6g}", beyond_,
                    actual_.size(), place(i), actual_[i], expectedAt(i)));
  if (absolute_.error > 0) clauses.push_back(describeMaxErrors());
  result.reason = fmt::format("{}", fmt::join(clauses, "; "));
  return result;
}

}  // namespace ks
