// Grouping of the balls round a cloud's farthest points.
#include "kernels/ops/group_points/op.h"

#include <algorithm>

#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "kernels/harness/error_tally.h"
#include "kernels/harness/points/gather_cases.h"
#include "kernels/harness/points/picture.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/group_points/launchers.h"

namespace ks::group_points {
namespace {

Problem problemOf(const GatherCase& gather, bool centred, Random& random) {
  const auto batch = gather.indices.dim(0);
  const Array features = noise({batch, gather.count, gather.channels}, random);
  return makeProblem(
      features, gather.indices,
      centred && gather.channels >= 3 ? noise({batch, gather.indices.dim(1), 3}, random) : Array());
}

void addCases(const std::vector<GatherCase>& gathers, std::vector<TestCase>& cases) {
  Random random(6);
  for (const auto& gather : gathers) {
    cases.push_back({gather.name, problemOf(gather, false, random), {}});
    if (gather.channels >= 3)
      cases.push_back({gather.name + "_centred", problemOf(gather, true, random), {}});
  }
}

class GroupPointsOp : public CloudOp {
 public:
  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override {
    if (ports[2] && ports[0].dim(2) < 3)
      throw InputError("'centres' need at least three channels of 'features', for the coordinates");
    Problem problem = makeProblem(ports[0], ports[1], ports[2]);
    const Array clouds = positionsFor(tensors, ports[0].dim(0), ports[0].dim(1));
    if (clouds && ports[2]) problem.context = {{"clouds", clouds}, {"centres", ports[2]}};
    return inPrecision(problem, params);
  }

  // A copy and one subtraction leave no room for rounding.
  Judgement validate(const Problem& /*problem*/, const Outputs& expected,
                     const Outputs& actual) const override {
    const Array wanted = widened(expected[0]);
    const Array values = widened(actual[0]);
    ErrorTally tally("grouped", wanted, values);
    for (std::int64_t i = 0, size = actual[0].size(); i < size; ++i) tally.add(i, 0);
    return tally.judgement("neighbour", actual[0].dim(1) * actual[0].dim(2), actual[0].dim(3));
  }

  // An upper bound on the minimum traffic: every input is read once, and the output is written once.
  Metrics metrics(const Problem& problem, const Outputs& /*outputs*/) const override {
    return {{"megabytes", static_cast<double>(CloudOp::textbookBytes(problem)) / 1e6}};
  }

  // Less the rows that no index names.
  std::size_t textbookBytes(const Problem& problem) const override {
    const Array& features = problem.inputs[0];
    const auto count = features.dim(1);
    const auto indices = asIndices(problem.inputs[1]);
    const auto perCloud = problem.inputs[1].dim(1) * problem.inputs[1].dim(2);
    std::vector<bool> named(features.dim(0) * count);
    for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
      if (indices[i] >= 0 && indices[i] < count) named[i / perCloud * count + indices[i]] = true;
    }
    return CloudOp::textbookBytes(problem) -
           std::count(named.begin(), named.end(), false) * features.dim(2) * info(features.dtype()).size;
  }

  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override {
    if (!problem.context.contains("centres"))
      return Neighbourhoods().keep(problem, outputs, spec.exact, full);
    const auto centres = firstCloud(problem.context.at("centres"));
    const double radius = problem.params.contains("radius") ? realParam(problem.params, "radius") : 0;
    const Neighbourhoods picture{firstCloud(problem.context.at("clouds")),
                                 centres,
                                 problem.inputs[1],
                                 std::vector(centres.size(), static_cast<float>(radius)),
                                 {{"norm of the group", rowNorms(outputs[0])}}};
    return picture.keep(problem, outputs, spec.exact, full);
  }

  std::vector<TestCase> edgeCases() const override {
    const Array features = Array::of<float>({1, 2, 4}, {1, 2, 3, 4, 5, 6, 7, 8});
    const auto indices = [](DType dtype) { return indexArray({1, 1, 3}, {1, -1, 0}, dtype); };
    const Array plain = Array::of<float>({1, 1, 3, 4}, {5, 6, 7, 8, 0, 0, 0, 0, 1, 2, 3, 4});
    std::vector<TestCase> cases{
        {"int64", makeProblem(features, indices(DType::Int64)), {plain}},
        {"int32", makeProblem(features, indices(DType::Int32)), {plain}},
        {"centred",
         makeProblem(features, indices(DType::Int64), Array::of<float>({1, 1, 3}, {1, 1, 2})),
         {Array::of<float>({1, 1, 3, 4}, {4, 5, 5, 8, 0, 0, 0, 0, 0, 1, 1, 4})}}};
    addCases(edgeGathers(0), cases);
    return withHalfCases(cases);
  }

  std::vector<TestCase> stressCases() const override {
    std::vector<TestCase> cases;
    addCases(stressGathers(0), cases);
    return withHalfCases(cases);
  }

  std::vector<LargeCase> largeCases() const override {
    return largeGathers(0, [](const GatherCase& gather) {
      Random random(19);
      return problemOf(gather, true, random);
    });
  }

  Problem randomCase(std::uint64_t seed) const override {
    Random random(seed);
    return problemOf(randomGather(seed, 0), seed % 3 != 0, random);
  }

 protected:
  Variation variation(const std::string& workload) const override { return variationOf(workload); }

  void checkParams(const Params& params) const override {
    checkSizes(params);
    if (isCentred(params) && integerParam(params, "channels") < 3) {
      throw InputError("channels must be at least 3, for the coordinates, unless centre is no");
    }
  }

  Problem problemOn(const Batch& clouds, const Params& params) const override {
    const Array centres = centresOf(clouds, integerParam(params, "samples"));
    Problem problem = makeProblem(featuresOf(clouds.points, integerParam(params, "channels"), true),
                                  ballsOf(clouds, centres, params), isCentred(params) ? centres : Array());
    problem.context = {{"clouds", clouds.points}, {"centres", centres}};
    return problem;
  }

 private:
  static bool isCentred(const Params& params) { return toString(params.at("centre")) == "yes"; }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<GroupPointsOp>();
  op->kernels = KS_VARIANTS_OF(group_points);
  return op;
}

Variation variationOf(const std::string& workload) {
  if (workload == "channels_first") return {"batch4k", {{"channels", 128}, {"index_type", "int32"}}};
  if (workload == "features") return {"batch", {{"channels", 64}, {"centre", "no"}}};
  return {"batch", {{"channels", workload == "coordinates" ? 3 : 67}}};
}

void checkSizes(const Params& params) {
  requireElementLimit(params, {"batch", "points", "channels"});
  requireElementLimit(params, {"batch", "samples", "neighbours", "channels"});
}

Problem makeProblem(const Array& features, const Array& indices, const Array& centres) {
  return {.params = {},
          .inputs = {features, indices, centres},
          .outputs = {{DType::Float32, {indices.dim(0), indices.dim(1), indices.dim(2), features.dim(2)}}},
          .context = {}};
}

}  // namespace ks::group_points
