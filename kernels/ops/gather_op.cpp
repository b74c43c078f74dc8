#include "kernels/ops/gather_op.h"

#include <cmath>

#include "kernels/core/precision.h"
#include "kernels/harness/error_tally.h"
#include "kernels/harness/points/picture.h"
#include "kernels/harness/sum_error.h"

namespace ks {

Problem GatherOp::gatherProblem(const Array& features, const Array& indices, const Array& weights) {
  Shape shape = indices.shape();
  if (weights) shape.pop_back();
  shape.push_back(features.dim(2));
  Problem problem{
      .params = {}, .inputs = {features, indices}, .outputs = {{DType::Float32, shape}}, .context = {}};
  if (weights) problem.inputs.push_back(weights);
  return problem;
}

Problem GatherOp::captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                           const Params& params) const {
  return inPrecision(gatherProblem(ports[0], ports[1], weighted_ ? ports[2] : Array()), params);
}

// A copy leaves no room for rounding. A weighted sum is validated against float64.
Judgement GatherOp::validate(const Problem& problem, const Outputs& /*expected*/,
                             const Outputs& actual) const {
  const Array features = widened(problem.inputs[0]);
  const Array values = widened(actual[0]);
  const auto indices = asIndices(problem.inputs[1]);
  const auto count = features.dim(1);
  const auto channels = features.dim(2);
  const std::int64_t taps = weighted_ ? 3 : 1;
  const auto rows = std::ssize(indices) / taps / features.dim(0);
  Array exact(DType::Float64, values.shape());
  auto* sum = exact.data<double>();
  ErrorTally tally(spec.outputs[0].name, exact, values);
  for (std::int64_t i = 0, size = values.size(); i < size; ++i) {
    const auto row = i / channels;
    double magnitude = 0;
    for (auto entry = row * taps; entry < (row + 1) * taps; ++entry) {
      if (indices[entry] < 0 || indices[entry] >= count) continue;
      const double feature =
          features.data<float>()[((((row / rows) * count) + indices[entry]) * channels) + (i % channels)];
      const double term = weighted_ ? feature * problem.inputs[2].data<float>()[entry] : feature;
      sum[i] += term;
      magnitude += std::abs(term);
    }
    tally.add(i, weighted_ ? toleranceIn(actual[0].dtype(), sum[i], sumError(taps) * magnitude) : 0);
  }
  return tally.judgement(weighted_ ? "query" : "neighbour", rows, channels);
}

StoredArrays GatherOp::keep(const Problem& problem, const Outputs& outputs, bool full) const {
  if (!problem.context.contains("centres")) return Neighbourhoods().keep(problem, outputs, spec.exact, full);
  const Neighbourhoods picture{firstCloud(problem.context.at("clouds")),
                               firstCloud(problem.context.at("centres")),
                               problem.inputs[1],
                               {},
                               {{"norm of the result", rowNorms(outputs[0])}}};
  return picture.keep(problem, outputs, spec.exact, full);
}

Problem GatherOp::withNoise(const GatherCase& gather) const {
  Random random(20);
  const Array features = noise({gather.indices.dim(0), gather.count, gather.channels}, random);
  return gatherProblem(features, gather.indices, weighted_ ? noise(gather.indices.shape(), random) : Array());
}

std::vector<TestCase> GatherOp::withNoise(const std::vector<GatherCase>& gathers) const {
  std::vector<TestCase> cases;
  cases.reserve(gathers.size());
  for (const GatherCase& gather : gathers) cases.push_back({gather.name, withNoise(gather), {}});
  return withHalfCases(cases);
}

std::vector<TestCase> GatherOp::edgeCases() const {
  std::vector<TestCase> cases = withNoise(edgeGathers(width()));
  const Problem problem =
      gatherProblem(Array::of<float>({1, 2, 2}, {1, 2, 3, 4}), Array::of<std::int64_t>({1, 1, 3}, {1, -1, 0}),
                    weighted_ ? Array::of<float>({1, 1, 3}, {10, 7, 100}) : Array());
  const Array known = weighted_ ? Array::of<float>({1, 1, 2}, {130, 240})
                                : Array::of<float>({1, 1, 3, 2}, {3, 4, 0, 0, 1, 2});
  cases.insert(cases.begin(), {"a_missing_point_is_zero", problem, {known}});
  return cases;
}

std::vector<TestCase> GatherOp::stressCases() const {
  std::vector<GatherCase> gathers = stressGathers(width());
  std::ranges::move(longPlaneGathers(width()), std::back_inserter(gathers));
  return withNoise(gathers);
}

std::vector<LargeCase> GatherOp::largeCases() const {
  return largeGathers(width(), [this](const GatherCase& gather) { return withNoise(gather); });
}

Problem GatherOp::randomCase(std::uint64_t seed) const { return withNoise(randomGather(seed, width())); }

}  // namespace ks
