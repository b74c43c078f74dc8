// The lookup's problems on captured tensors, and their answer in float64.
#include "kernels/ops/corr_lookup/op.h"

#include "kernels/harness/dense/pair.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/corr_lookup/exact.h"
#include "kernels/ops/corr_lookup/launchers.h"

namespace ks::corr_lookup {

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<CorrLookupOp>();
  op->kernels = KS_VARIANTS_OF(corr_lookup);
  return op;
}

Problem lookupProblem(const Array& volume, const Array& coordinates, std::int64_t levels, std::int64_t radius,
                      DType dtype) {
  const Shape samples{volume.dim(0), levels, volume.dim(3), 2 * radius + 1, volume.dim(1), volume.dim(2)};
  requireRunnableSize("samples", samples);
  return inPrecision({.params = {{"levels", levels}, {"radius", radius}},
                      .inputs = {volume, coordinates},
                      .outputs = {{dtype, samples}},
                      .context = {}},
                     dtype, {0});
}

Problem CorrLookupOp::captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                               const Params& params) const {
  return lookupProblem(ports[0], ports[1], integerParam(params, "levels"), integerParam(params, "radius"),
                       precisionOf(params));
}

std::size_t CorrLookupOp::minTrafficBytes(const Problem& problem) const {
  const Array& volume = problem.inputs[0];
  const Shape& samples = problem.outputs[0].shape;
  const auto cell = static_cast<double>(std::int64_t{1} << (samples[1] - 1));
  const auto radius = static_cast<double>(integerParam(problem.params, "radius"));
  const auto length = static_cast<double>(volume.dim(4));
  double values = 0;
  for (const float x : problem.inputs[1].values<float>()) {
    if (!std::isfinite(x)) continue;
    const double centre = std::floor(x / cell);
    values += std::clamp((centre + radius + 2) * cell, 0.0, length) -
              std::clamp((centre - radius) * cell, 0.0, length);
  }
  return DenseOp::minTrafficBytes(problem) - volume.bytes().size() +
         byteCount(volume.dtype(), {static_cast<std::int64_t>(values), volume.dim(3)});
}

std::vector<Exact> CorrLookupOp::solve(const Problem& problem, const std::vector<Array>& inputs) const {
  auto answer = blankAnswer(problem);
  const auto* volume = inputs[0].data<float>();
  auto* values = answer[0].values.data<double>();
  auto* tolerances = answer[0].tolerances.data<float>();
  forEachExactSample(problem.outputs[0].shape, inputs[1], inputs[0].dim(4), [&](const ExactSample& sample) {
    double allowed = std::isfinite(sample.position) ? 0 : HUGE_VAL;
    sample.forEachValue([&](std::int64_t at, double weight, double tolerance) {
      values[sample.index] += weight * volume[at];
      allowed += tolerance * std::abs(volume[at]);
    });
    tolerances[sample.index] = static_cast<float>(allowed);
  });
  return answer;
}

}  // namespace ks::corr_lookup
