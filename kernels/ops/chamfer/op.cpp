// The chamfer distance between a cloud and a noisy sample of it, as between a scan and its reconstruction.
#include "kernels/ops/chamfer/op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/harness/points/picture.h"
#include "kernels/harness/points/row_validator.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/chamfer/cases.h"
#include "kernels/ops/chamfer/launchers.h"

namespace ks::chamfer {
namespace {

// The noise on each coordinate of a target is up to this fraction of the cloud's longest side.
constexpr float kNoiseShare = 0.002F;

Array asOneNeighbour(const Array& output) { return output.reshaped({output.dim(0), output.dim(1), 1}); }

// Validates the results of input `side` as those of a search for one neighbour.
Judgement validateSide(const OpSpec& spec, const Problem& problem, const Outputs& expected,
                       const Outputs& actual, int side) {
  const auto& inputs = problem.inputs;
  const Problem search{{}, {inputs[1 - side], inputs[side], inputs[3 - side], inputs[2 + side]}, {}, {}};
  const auto wanted = expected[side].values<float>();
  const auto got = actual[side].values<float>();
  const auto check = [&](const SearchRow& row) -> std::optional<RowFault> {
    if (auto fault = checkNearest(row)) return fault;
    const float distance = got[row.number];
    const float right = wanted[row.number];
    if (withinRounding(right, distance)) return std::nullopt;
    return RowFault{0, fmt::format("gives {:.7g} as the squared distance, not {:.7g}{}", distance, right,
                                   withinRounding(distance * distance, right) ? " (that is its root)" : "")};
  };
  Judgement judgement = validateRows(
      search, asOneNeighbour(expected[2 + side]), asOneNeighbour(actual[2 + side]),
      [&](std::int64_t row) { return wanted[row] != got[row]; }, check,
      "differ only by rounding, or in the choice among ties");
  judgement.reason = fmt::format("from the {} to the {}, {}", spec.inputs[side].name,
                                 spec.inputs[1 - side].name, judgement.reason);
  for (Mismatch& mismatch : judgement.worst) {
    const auto row = mismatch.index;
    mismatch.port = spec.outputs[2 + side].name;
    if (mismatch.expected == mismatch.actual)
      mismatch = {spec.outputs[side].name, row, wanted[row], got[row]};
  }
  return judgement;
}

class ChamferOp : public CloudOp {
 public:
  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& params) const override {
    return makeProblem(ports, indexTypeOf(params));
  }

  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override {
    Judgement judgement;
    for (const int side : {0, 1}) {
      const bool differs = expected[side] != actual[side] || expected[2 + side] != actual[2 + side];
      if (differs && isRight(judgement.verdict))
        judgement = validateSide(spec, problem, expected, actual, side);
    }
    return judgement;
  }

  Metrics metrics(const Problem& problem, const Outputs& outputs) const override {
    double means = 0;
    float largest = 0;
    for (const int side : {0, 1}) {
      const int length = viewClouds(problem.inputs[side], problem.inputs[2 + side]).length(0);
      if (length == 0) continue;
      const auto distances = outputs[side].values<float>().first(length);
      means += std::accumulate(distances.begin(), distances.end(), 0.0) / length;
      largest = std::max(largest, std::ranges::max(distances));
    }
    return {{"chamfer_distance", means}, {"hausdorff_distance", std::sqrt(largest)}};
  }

  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override {
    std::vector<float> distances;
    for (const float squared : outputs[0].values<float>().first(outputs[0].dim(1)))
      distances.push_back(std::sqrt(squared));
    // The other direction is drawn on the same points, through the targets that chose them.
    std::vector<float> fromTargets(distances.size());
    const auto chosen = asIndices(outputs[3]);
    for (std::int64_t target = 0; target < outputs[3].dim(1); ++target) {
      if (chosen[target] < 0 || chosen[target] >= std::ssize(fromTargets)) continue;
      float& farthest = fromTargets[chosen[target]];
      farthest = std::max(farthest, std::sqrt(outputs[1].values<float>()[target]));
    }
    const Neighbourhoods picture{firstCloud(problem.inputs[1]),
                                 firstCloud(problem.inputs[0]),
                                 asOneNeighbour(outputs[2]),
                                 {},
                                 {{"distance to the nearest target", distances},
                                  {"distance of the farthest target matched with it", fromTargets}}};
    return picture.keep(problem, outputs, spec.exact, full);
  }

  /// Every point gets a result, so all of the input is read.
  std::size_t minTrafficBytes(const Problem& problem) const override { return textbookBytes(problem); }

  std::vector<TestCase> edgeCases() const override {
    std::vector<TestCase> cases = edgePairs();
    cases.insert(cases.begin(),
                 {"ties_go_to_the_lowest_index",
                  makeProblem({alongX({0, 4, 2}), alongX({3, 1}), {}, {}}),
                  {Array::of<float>({1, 3}, {1, 1, 1}), Array::of<float>({1, 2}, {1, 1}),
                   Array::of<std::int64_t>({1, 3}, {1, 0, 0}), Array::of<std::int64_t>({1, 2}, {1, 0})}});
    return cases;
  }

  std::vector<TestCase> stressCases() const override { return stressPairs(); }
  Problem randomCase(std::uint64_t seed) const override { return randomPair(seed); }
  std::vector<LargeCase> largeCases() const override { return largePairs(std::identity()); }

 protected:
  Variation variation(const std::string& workload) const override { return variationOf(workload); }
  Problem problemOn(const Batch& clouds, const Params& params) const override {
    return problemWithTargets(clouds, params);
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<ChamferOp>();
  op->kernels = KS_VARIANTS_OF(chamfer);
  return op;
}

Problem problemWithTargets(const Batch& clouds, const Params& params) {
  float side = 0;
  for (const auto axis : {&Point::x, &Point::y, &Point::z})
    side = std::max(side, extentAlong(firstCloud(clouds.points), axis));
  const float reach = kNoiseShare * (std::isnormal(side) ? side : 1);
  Array targets = centresOf(clouds, integerParam(params, "samples"));
  Random random(22);
  for (float& value : std::span(targets.data<float>(), targets.size()))
    value += random.uniform(-reach, reach);
  Array targetLengths;
  if (clouds.lengths) {
    auto lengths = asIndices(clouds.lengths);
    for (auto& length : lengths) length = std::min(length, targets.dim(1));
    targetLengths = lengthsOf(lengths);
  }
  return makeProblem({clouds.points, targets, clouds.lengths, targetLengths}, indexTypeOf(params));
}

Variation variationOf(const std::string& workload) {
  if (workload == "objects2k") return {workload, {{"samples", std::int64_t{2048}}}};
  if (workload == "batch") return {workload, {{"samples", std::int64_t{16384}}}};
  return {workload, {}};
}

}  // namespace ks::chamfer
