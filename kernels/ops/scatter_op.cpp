#include "kernels/ops/scatter_op.h"

#include <algorithm>
#include <cmath>

#include "kernels/common/scatter/launchers.h"
#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "kernels/harness/error_tally.h"
#include "kernels/harness/integer_values.h"
#include "kernels/harness/points/gather_cases.h"
#include "kernels/harness/points/picture.h"
#include "kernels/harness/sum_error.h"
#include "kernels/harness/variants.h"

namespace ks::scatter {
namespace {

// Calls visit(entry, point) for each index that names one of the batch's points.
template <class Visit>
void forEachEntry(const Problem& problem, Visit visit) {
  const auto indices = asIndices(problem.inputs[1]);
  const auto perCloud = problem.inputs[1].dim(1) * problem.inputs[1].dim(2);
  const auto count = problem.outputs[0].shape[1];
  for (std::int64_t entry = 0; entry < std::ssize(indices); ++entry) {
    if (indices[entry] >= 0 && indices[entry] < count)
      visit(entry, entry / perCloud * count + indices[entry]);
  }
}

std::vector<float> termCounts(const Problem& problem) {
  std::vector<std::int64_t> counts(problem.outputs[0].shape[0] * problem.outputs[0].shape[1]);
  forEachEntry(problem, [&](std::int64_t /*entry*/, std::int64_t point) { ++counts[point]; });
  return {counts.begin(), counts.end()};
}

Problem problemOf(const GatherCase& gather, bool weighted) {
  Random random(8);
  return makeProblem(gather.indices, weighted ? noise(gather.indices.shape(), random) : Array(), gather.count,
                     gather.channels);
}

Problem inIntegers(const Problem& problem) {
  Problem exact{problem.params, problem.inputs, problem.outputs, {}};
  exact.inputs[0] = smallIntegersLike(problem.inputs[0], 1);
  if (problem.inputs.size() > 2) exact.inputs[2] = smallIntegersLike(problem.inputs[2], 2);
  return exact;
}

}  // namespace

ScatterOp::ScatterOp(bool weighted) : weighted_(weighted) { kernels = KS_VARIANTS_OF(scatter); }

Problem makeProblem(const Array& indices, const Array& weights, std::int64_t count, std::int64_t channels) {
  Shape shape = indices.shape();
  if (weights) shape.pop_back();
  shape.push_back(channels);
  Random random(9);
  Problem problem{.params = {{"summation", "atomic"}, {weights ? "samples" : "points", count}},
                  .inputs = {noise(shape, random), indices},
                  .outputs = {{DType::Float32, {indices.dim(0), count, channels}}},
                  .context = {}};
  if (weights) problem.inputs.push_back(weights);
  return problem;
}

// No input's shape gives the number of points.
Problem ScatterOp::captured(const std::vector<Array>& ports, const Arrays& tensors,
                            const Params& params) const {
  const char* name = weighted_ ? "samples" : "points";
  const auto batch = ports[1].dim(0);
  Params resolved = only(params, {"summation", name});
  if (const auto found = tensors.find(weighted_ ? "known" : "points");
      found != tensors.end() && found->second.size() >= 3 * batch) {
    resolved.try_emplace(name, found->second.size() / 3 / batch);
  }
  resolved.try_emplace(name,
                       std::clamp<std::int64_t>(std::ranges::max(asIndices(ports[1])), 0, kMaxRows) + 1);
  const Shape shape{batch, integerParam(resolved, name), ports[0].shape().back()};
  if (byteCount(DType::UInt8, shape) > kMaxRows)
    throw InputError("the result would have the shape " + toString(shape) +
                     ", which is more than 2^30 elements");
  Problem problem{.params = resolved, .inputs = ports, .outputs = {{DType::Float32, shape}}, .context = {}};
  if (const Array clouds = positionsFor(tensors, batch, shape[1])) problem.context["clouds"] = clouds;
  return inPrecision(problem, params);
}

// The result, the indices, and each row of the gradient that goes to a point. The sizes are found from the
// numbers of elements, so that this holds with the channels first too.
std::size_t ScatterOp::minTrafficBytes(const Problem& problem) const {
  const Array& gradient = problem.inputs[0];
  const auto indices = asIndices(problem.inputs[1]);
  const std::size_t perRow = weighted_ ? 3 : 1;
  const std::size_t rowBytes = gradient.bytes().size() / (indices.size() / perRow);
  const auto count = static_cast<std::int64_t>(problem.outputBytes() / rowBytes) / gradient.dim(0);
  std::size_t bytes = problem.outputBytes() + problem.inputs[1].bytes().size();
  for (std::size_t first = 0; first < indices.size(); first += perRow) {
    const auto isPoint = [&](std::int64_t index) { return index >= 0 && index < count; };
    if (std::ranges::any_of(std::span(indices).subspan(first, perRow), isPoint)) bytes += rowBytes;
  }
  return bytes;
}

// Against float64, since the reference's own order of summation is no better than any other. The roundings of
// a sum of n terms grow as the root of n.
Judgement ScatterOp::validate(const Problem& problem, const Outputs& /*expected*/,
                              const Outputs& actual) const {
  const auto channels = actual[0].dim(2);
  const Array wide = widened(problem.inputs[0]);
  const auto gradient = wide.values<float>();
  const auto weights = weighted_ ? problem.inputs[2].values<float>() : std::span<const float>();
  std::vector<double> sums(actual[0].size());
  std::vector<double> magnitudes(sums.size());
  forEachEntry(problem, [&](std::int64_t entry, std::int64_t point) {
    const double weight = weighted_ ? weights[entry] : 1;
    const auto row = gradient.subspan((weighted_ ? entry / 3 : entry) * channels, channels);
    for (std::int64_t c = 0; c < channels; ++c) {
      sums[point * channels + c] += weight * row[c];
      magnitudes[point * channels + c] += std::abs(weight * row[c]);
    }
  });
  const Array exact = Array::of(actual[0].shape(), std::vector<float>(sums.begin(), sums.end()));
  const auto counts = termCounts(problem);
  const bool ofIntegers = holdsIntegers(wide) && (!weighted_ || holdsIntegers(problem.inputs[2]));
  const Array values = widened(actual[0]);
  ErrorTally tally("grad_features", exact, values);
  for (std::int64_t i = 0; i < std::ssize(sums); ++i) {
    const double error = longSumError(counts[i / channels], magnitudes[i], sums[i], ofIntegers);
    tally.add(i, toleranceIn(actual[0].dtype(), sums[i], error));
  }
  return tally.judgement("point", actual[0].dim(1), channels);
}

Metrics ScatterOp::metrics(const Problem& problem, const Outputs& /*outputs*/) const {
  return {{"most_terms", std::ranges::max(termCounts(problem))}};
}

StoredArrays ScatterOp::keep(const Problem& problem, const Outputs& outputs, bool full) const {
  if (!problem.context.contains("clouds")) return Neighbourhoods().keep(problem, outputs, spec.exact, full);
  const auto points = firstCloud(problem.context.at("clouds"));
  auto counts = termCounts(problem);
  counts.resize(points.size());
  const Neighbourhoods picture{
      points, points, {}, {}, {{"norm of the gradient", rowNorms(outputs[0])}, {"terms", counts}}};
  return picture.keep(problem, outputs, spec.exact, full);
}

std::vector<TestCase> ScatterOp::edgeCases() const {
  const Array indices = Array::of<std::int64_t>({1, 2, 3}, {2, 2, -1, 0, 2, 0});
  Problem known =
      makeProblem(indices, weighted_ ? Array::of<float>({1, 2, 3}, {1, 2, 4, 8, 16, 32}) : Array(), 3, 1);
  known.inputs[0] =
      weighted_ ? Array::of<float>({1, 2, 1}, {1, 1}) : Array::of<float>({1, 2, 3, 1}, {1, 2, 4, 8, 16, 32});
  std::vector<TestCase> cases{{"repeats_add_up", known, {Array::of<float>({1, 3, 1}, {40, 0, 19})}}};
  for (const auto& gather : edgeGathers(weighted_ ? 3 : 0)) {
    Problem problem = problemOf(gather, weighted_);
    cases.push_back({gather.name, problem, {}});
    if (gather.name == "all_on_one_point") cases.push_back({"exact_sums", inIntegers(problem), {}});
    problem.params["summation"] = "ordered";
    if (gather.name == "three_clouds") cases.push_back({"ordered", problem, {}});
  }
  return withHalfCases(cases);
}

std::optional<Problem> ScatterOp::withExactSums(const Problem& problem) const { return inIntegers(problem); }

std::vector<LargeCase> ScatterOp::largeCases() const {
  return largeGathers(weighted_ ? 3 : 0, [weighted = weighted_](const GatherCase& gather) {
    return inIntegers(problemOf(gather, weighted));
  });
}

std::vector<TestCase> ScatterOp::stressCases() const {
  std::vector<TestCase> cases;
  for (const auto& gather : stressGathers(weighted_ ? 3 : 0))
    cases.push_back({gather.name, problemOf(gather, weighted_), {}});
  return withHalfCases(cases);
}

Problem ScatterOp::randomCase(std::uint64_t seed) const {
  return problemOf(randomGather(seed, weighted_ ? 3 : 0), weighted_);
}

}  // namespace ks::scatter
