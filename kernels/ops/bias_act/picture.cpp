#include <algorithm>
#include <cmath>

#include "kernels/core/precision.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/ops/bias_act/op.h"

namespace ks::bias_act {
namespace {

constexpr std::int64_t kBins = 240;

// The bins are evenly spaced in asinh of the input, so they are narrow near zero and wide in the tails.
std::vector<MapAnnotations::ErrorBin> errorsByInput(const Maps& maps, std::span<const float> x,
                                                    std::span<const float> bias) {
  const auto placeOf = [&](std::size_t i) { return std::asinh(x[i] + bias[i % bias.size()]); };
  float reach = 1;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (const float z = std::abs(x[i] + bias[i % bias.size()]); std::isfinite(z)) reach = std::max(reach, z);
  }
  reach = std::asinh(reach);
  std::vector<MapAnnotations::ErrorBin> bins(kBins, {.input = NAN, .maxError = NAN, .maxTolerance = NAN});
  for (std::int64_t bin = 0; bin < kBins; ++bin)
    bins[bin].input = std::sinh(reach * ((static_cast<float>((2 * bin) + 1) / kBins) - 1));
  const auto actual = maps.output(0).values<float>();
  const auto expected = maps.exact(0).values.values<double>();
  const auto tolerances = maps.exact(0).tolerances.values<float>();
  for (std::size_t i = 0; i < x.size(); ++i) {
    const float place = placeOf(i);
    if (!std::isfinite(place) || !std::isfinite(tolerances[i])) continue;
    auto& bin = bins[std::clamp<std::int64_t>(std::llround(std::floor(((place / reach) + 1) * kBins / 2)), 0,
                                              kBins - 1)];
    const auto error = static_cast<float>(std::abs(actual[i] - expected[i]));
    bin.maxError = std::fmax(bin.maxError, std::isnan(error) ? INFINITY : error);
    bin.maxTolerance = std::fmax(bin.maxTolerance, tolerances[i]);
  }
  return bins;
}

}  // namespace

void drawByInput(Maps& maps, const std::string& name, std::size_t portOfX) {
  const Problem& problem = maps.problem();
  const Array x = widened(problem.inputs[portOfX]);
  const Array bias = widened(problem.inputs[portOfX + 1]);
  // On a pair a row is a pixel. Any other rows fill a square.
  const auto rows = x.dim(0) * x.dim(1);
  const auto width = maps.onImage() > 0 ? problem.context.at("left").dim(1) : Maps::square(1, rows).width;
  const auto map = maps.add(name, {1, divideUp<std::int64_t>(rows, width), width, maps.onImage()});
  maps.fold(0, [&, channels = bias.size()](std::int64_t i) {
    return Maps::Cell{map, 0, i / channels / width, i / channels % width};
  });
  maps.annotations.errorsByInput = errorsByInput(maps, x.values<float>(), bias.values<float>());
}

}  // namespace ks::bias_act
