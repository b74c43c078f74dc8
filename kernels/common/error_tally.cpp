#include "kernels/common/error_tally.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ks {

ErrorTally::ErrorTally(std::string port, const Array& expected, const Array& actual)
    : port_(std::move(port)), expected_(expected.values<float>()), actual_(actual.values<float>()) {}

void ErrorTally::add(std::int64_t index, double tolerance) {
  const double wanted = expected_[index];
  const double got = actual_[index];
  if (got == wanted || (std::isnan(got) && std::isnan(wanted))) return;
  double ratio = std::abs(got - wanted) / (tolerance + std::numeric_limits<float>::min());
  if (std::isnan(ratio)) ratio = std::numeric_limits<double>::infinity();
  if (ratio > 1) ++beyond_;
  if (worst_.size() == kWorstKept) {
    if (ratio <= worst_.front().ratio) return;
    std::ranges::pop_heap(worst_, std::less<>());
    worst_.pop_back();
  }
  worst_.push_back({ratio, index});
  std::ranges::push_heap(worst_, std::less<>());
}

Judgement ErrorTally::judgement(std::string_view rowName, std::int64_t rows, std::int64_t width) const {
  if (worst_.empty()) return {Verdict::Equivalent, "equal in value, though not in bits", {}};
  auto sorted = worst_;
  std::ranges::sort_heap(sorted, std::less<>());
  Judgement result{beyond_ > 0 ? Verdict::Wrong : Verdict::Equivalent, "", {}};
  for (const auto& [ratio, i] : sorted) result.worst.push_back({port_, i, expected_[i], actual_[i]});
  const auto [ratio, i] = sorted.front();
  result.reason =
      beyond_ > 0
          ? fmt::format(
                "{} of {} values are beyond tolerance; the worst, {} {} channel {}, is {:.6g}, not {:.6g}",
                beyond_, actual_.size(), rowName, i / width % rows, i % width, actual_[i], expected_[i])
          : fmt::format("the worst error is {:.2g}% of what float32 rounding allows", 100 * ratio);
  return result;
}

}  // namespace ks
