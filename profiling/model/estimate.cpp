#include "profiling/model/estimate.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "profiling/model/case.h"

namespace ks {
namespace {

constexpr double kGpuDrift = 1.02;
constexpr double kHostDrift = 1.05;
constexpr std::size_t kFewSamples = 10;
constexpr std::size_t kMinSamples = 3;
constexpr double kTiny = 1e-12;

// Plain events count the gaps in which the GPU waits for the host.
bool dependsOnHost(const Case& row, const Series& series) {
  return !row.device.isGpu() || series.mode == mode::kColdPlain || series.mode == mode::kWarmPlain ||
         series.mode == mode::kHost;
}

std::pair<double, double> boundsOf(const Case& row, const Series& series) {
  const Summary& summary = series.summary;
  if (summary.count < kFewSamples) {
    const auto [least, most] = series.samplesMs.empty()
                                   ? std::ranges::minmax({summary.lowerQuartile, summary.medianLow,
                                                          summary.medianHigh, summary.upperQuartile})
                                   : std::ranges::minmax(series.samplesMs);
    const double unseen = summary.count < kMinSamples ? std::numbers::sqrt2 : 1;
    return {std::min(least, summary.median / unseen), std::max(most, summary.median * unseen)};
  }
  // A busy processor shifts all of a run's samples together, by about as much as they scatter.
  if (dependsOnHost(row, series))
    return {std::min(summary.medianLow, summary.lowerQuartile),
            std::max(summary.medianHigh, summary.upperQuartile)};
  return {summary.medianLow, summary.medianHigh};
}

int placeOf(double number) {
  return static_cast<int>(std::floor(std::log10(std::fmin(std::fmax(number, kTiny), 1 / kTiny))));
}

}  // namespace

int Estimate::lastKnownPlace(int maxDigits) const {
  const int first = placeOf(value);
  const int place = std::clamp(placeOf(high - low), first - maxDigits + 1, first);
  // Rounding may carry into a new first digit.
  return std::max(place, placeOf(value + std::pow(10, place) / 2) - maxDigits + 1);
}

double Estimate::rounded(int maxDigits) const {
  const double unit = std::pow(10, lastKnownPlace(maxDigits));
  return std::round(value / unit) * unit;
}

Estimate operator+(const Estimate& a, const Estimate& b) {
  return {a.value + b.value, a.low + b.low, a.high + b.high};
}

Estimate operator/(const Estimate& a, const Estimate& b) {
  return {a.value / b.value, a.low / b.high, a.high / std::max(b.low, kTiny)};
}

double driftOf(const Case& row, const Series& series) {
  return dependsOnHost(row, series) ? kHostDrift : kGpuDrift;
}

Estimate timeOf(const Case& row, const Series& series) {
  const auto [low, high] = boundsOf(row, series);
  const double ofOneRun = std::sqrt(driftOf(row, series));
  return {series.summary.median, low / ofOneRun, high * ofOneRun};
}

}  // namespace ks
