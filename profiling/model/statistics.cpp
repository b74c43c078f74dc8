#include "profiling/model/statistics.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/core/random.h"

namespace ks {

double quantile(std::span<const double> samples, double fraction) {
  std::vector<double> values(samples.begin(), samples.end());
  const double place = fraction * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::ranges::nth_element(values, below);
  if (below + 1 == values.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, values.end()), place - std::floor(place));
}

Summary summarise(std::span<const double> samples) {
  if (samples.empty()) return {};
  constexpr int kResamples = 200;
  const auto count = std::ssize(samples);
  const auto block = std::lround(std::cbrt(count));
  Random random(1);
  std::vector<double> medians;
  std::vector<double> resampled(count);
  for (int i = 0; i < kResamples; ++i) {
    std::int64_t from = 0;
    for (std::int64_t j = 0; j < count; ++j) {
      from = j % block == 0 ? random.integer(0, count - 1) : (from + 1) % count;
      resampled[j] = samples[from];
    }
    medians.push_back(quantile(resampled, 0.5));
  }
  return {samples.size(),          quantile(samples, 0.5),   quantile(samples, 0.25),
          quantile(samples, 0.75), quantile(medians, 0.025), quantile(medians, 0.975)};
}

bool areTooFew(const Summary& a, const Summary& b) { return std::min(a.count, b.count) < 10; }

bool areDifferent(const Summary& a, const Summary& b) {
  const auto& [fast, slow] =
      std::minmax(a, b, [](const Summary& x, const Summary& y) { return x.median < y.median; });
  return slow.medianLow > fast.medianHigh * (areTooFew(a, b) ? 2 : 1.02);
}

}  // namespace ks
