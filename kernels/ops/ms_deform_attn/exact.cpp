// The tolerance is the most that float32 rounding can explain, so it follows each channel's signal.
#include <algorithm>
#include <cmath>

#include "kernels/ops/ms_deform_attn/footprint.h"
#include "kernels/ops/ms_deform_attn/op.h"

namespace ks::ms_deform_attn {
namespace {

// For each head and channel, the largest magnitude in the value.
std::vector<double> channelScales(const Array& value) {
  std::vector<double> scales(value.dim(2) * value.dim(3));
  std::size_t element = 0;
  for (const float x : value.values<float>()) {
    double& scale = scales[element++ % scales.size()];
    if (std::isfinite(x)) scale = std::max<double>(scale, std::abs(x));
  }
  return scales;
}

// Calls visit(element, share) for the first channel of each pixel that a row reads; or that it would read, if
// its samples drifted in these directions.
template <class Visit>
void forEachCorner(const ExactSamples& args, int row, Visit visit, int alongX = 0, int alongY = 0) {
  int sample = row * args.levels * args.points;
  for (int index = 0; index < args.levels; ++index) {
    const LevelSpan level = findLevel(args, index);
    for (int point = 0; point < args.points; ++point, ++sample) {
      const ExactSample exact = args.at(sample, level);
      const Footprint footprint(exact, level, alongX * (driftAlong(level.width) + exact.extraX),
                                alongY * (driftAlong(level.height) + exact.extraY));
      for (int i = 0; i < 4; ++i) {
        if (footprint.pixels[i] >= 0)
          visit(args.valueOffset(row) + (level.start + footprint.pixels[i]) * args.pixelStride(),
                exact.weight * footprint.share(i));
      }
    }
  }
}

}  // namespace

// A sample that drifts changes by about its channel's scale for each pixel, and each sum rounds once more.
std::vector<Exact> AttentionOp::solve(const Problem& problem, const std::vector<Array>& inputs) const {
  auto answer = blankAnswer(problem);
  const ExactSamples args(inputs);
  const auto scales = channelScales(inputs[kValue]);
  const int samples = args.levels * args.points;
  double drift = 0;
  for (int level = 0; level < args.levels; ++level)
    drift =
        std::max(drift, driftAlong(findLevel(args, level).width) + driftAlong(findLevel(args, level).height));
  const auto* value = inputs[kValue].data<float>();
  auto* values = answer[0].values.data<double>();
  auto* tolerances = answer[0].tolerances.data<float>();
  const bool finite =
      std::ranges::all_of(inputs[kValue].values<float>(), [](float x) { return std::isfinite(x); });
#pragma omp parallel for
  for (int row = 0; row < args.rows(); ++row) {
    const int first = row * args.channels;
    forEachCorner(args, row, [&](int element, double share) {
      for (int c = 0; c < args.channels; ++c) values[first + c] += share * value[element + c];
    });
    double error = 0;
    for (int i = 0; i < samples; ++i) {
      const ExactSample exact = args.at(row * samples + i, findLevel(args, i / args.points));
      error +=
          exact.magnitude * (drift + sumError(4 * samples) + exact.extraX + exact.extraY + exact.weightError);
    }
    for (int i = first; i < first + args.channels; ++i)
      tolerances[i] = static_cast<float>(error * scales[i % scales.size()]);
    const auto excuse = [&](int element, double /*share*/) {
      for (int c = 0; c < args.channels; ++c) {
        if (!std::isfinite(value[element + c])) tolerances[first + c] = INFINITY;
      }
    };
    for (int side = 0; side < 4 && !finite; ++side)
      forEachCorner(args, row, excuse, side % 2 == 0 ? -1 : 1, side < 2 ? -1 : 1);
  }
  return answer;
}

// A few queries read little of the value.
std::size_t AttentionOp::minTrafficBytes(const Problem& problem) const {
  return DenseOp::minTrafficBytes(problem) - unreadBytes(problem.inputs);
}

std::size_t unreadBytes(std::span<const Array> ports) {
  const ExactSamples args(ports);
  std::vector<bool> read(ports[kValue].size() / args.channels);
  for (int row = 0; row < args.rows(); ++row)
    forEachCorner(args, row, [&](int element, double /*share*/) { read[element / args.channels] = true; });
  return std::ranges::count(read, false) * args.channels * info(ports[kValue].dtype()).size;
}

}  // namespace ks::ms_deform_attn
