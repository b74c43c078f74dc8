// Interpolation from a cloud's farthest points back to all of it.
#include "kernels/ops/three_interpolate/op.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/core/views.h"
#include "kernels/harness/points/picture.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/three_interpolate/launchers.h"

namespace ks::three_interpolate {
namespace {

constexpr std::array kChannels{4, 1, 67, 32, 3, 130};

Problem withNoise(const SearchCase& search, std::int64_t channels, Random& random) {
  return makeProblem(search, noise({search.inputs[0].dim(0), search.inputs[0].dim(1), channels}, random));
}

TestCase onALine(std::string name, const std::vector<float>& xs, const std::vector<float>& features,
                 float answer, const std::vector<std::int64_t>& indices, const std::vector<float>& weights) {
  return {
      std::move(name),
      makeProblem({"", {alongX(xs), alongX({0}), {}, {}}, 3},
                  Array::of({1, std::ssize(features), 1}, features)),
      {Array::of<float>({1, 1, 1}, {answer}), Array::of({1, 1, 3}, indices), Array::of({1, 1, 3}, weights)}};
}

// Where the first features are the coordinates, the result says where the op takes each query to be. Those
// that were captured are not.
std::vector<float> positionErrors(const Problem& problem, const Outputs& outputs) {
  const auto channels = outputs[kInterpolated].dim(2);
  const auto* row = outputs[kInterpolated].data<float>();
  std::vector<float> errors;
  if (!problem.params.contains("channels")) return errors;
  for (const Point& query : firstCloud(problem.inputs[kQueries])) {
    errors.push_back(std::sqrt(squaredDistance(Point{row[0], row[1], row[2]}, query)));
    row += channels;
  }
  return errors;
}

Problem problemOnClouds(const Batch& clouds, const Params& params, std::int64_t channels) {
  const Array known = centresOf(clouds, integerParam(params, "samples"));
  Problem problem =
      makeProblem({"", {known, clouds.points, clouds.lengths, clouds.lengths}, 3, 0, indexTypeOf(params)},
                  featuresOf(known, channels, true));
  problem.context["known"] = known;
  return problem;
}

class InterpolateOp : public CloudOp {
 public:
  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& params) const override {
    Problem problem = makeProblem({"", {ports.begin(), ports.begin() + kFeatures}, 3, 0, indexTypeOf(params)},
                                  ports[kFeatures]);
    problem.params = only(params, {"index_type"});
    return inPrecision(problem, params);
  }

  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override {
    return validateInterpolation(problem, expected, actual);
  }

  Metrics metrics(const Problem& problem, const Outputs& outputs) const override {
    auto errors = positionErrors(problem, outputs);
    if (errors.empty()) return {};
    errors.resize(viewClouds(problem.inputs[kQueries], problem.inputs[kQueryLengths]).length(0));
    return {{"mean_position_error",
             std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(errors.size())}};
  }

  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override {
    const Array& result = outputs[kInterpolated];
    std::vector<float> last;
    for (std::int64_t row = 1; row <= result.dim(1); ++row)
      last.push_back(result.data<float>()[row * result.dim(2) - 1]);
    Neighbourhoods picture{firstCloud(problem.inputs[kKnown]),
                           firstCloud(problem.inputs[kQueries]),
                           outputs[kIndices],
                           {},
                           {{"last channel", last}, {"position error", positionErrors(problem, outputs)}}};
    if (picture.quantities.back().values.empty()) picture.quantities.pop_back();
    return picture.keep(problem, outputs, spec.exact, full);
  }

  std::vector<TestCase> edgeCases() const override {
    std::vector<TestCase> cases{
        onALine("weights_go_by_distance", {9, 2, -1, -2}, {100, 4, 8, 16}, 9, {2, 1, 3},
                {0.5F, 0.25F, 0.25F}),
        onALine("two_known", {-2, 2}, {1, 3}, 2, {0, 1, -1}, {0.5F, 0.5F, 0}),
        onALine("one_known_at_the_query", {0}, {7}, 7, {0, -1, -1}, {1, 0, 0}),
    };
    Random random(15);
    for (const auto& search : edgeSearches()) {
      if (search.name.starts_with("neighbours_")) continue;
      const bool large = search.inputs[0].size() + search.inputs[1].size() > 10'000;
      cases.push_back({search.name,
                       withNoise(search, large ? 2 : kChannels.at(cases.size() % kChannels.size()), random),
                       {}});
    }
    const SearchCase plain = edgeSearches().front();
    for (const std::int64_t channels : {12, 64, 1031})
      cases.push_back({"channels_" + std::to_string(channels), withNoise(plain, channels, random), {}});
    return withHalfCases(cases);
  }

  std::vector<LargeCase> largeCases() const override {
    return largeSearches([](const SearchCase& search) {
      Random random(16);
      return withNoise(search, 3, random);
    });
  }

  std::vector<TestCase> stressCases() const override {
    std::vector<TestCase> cases;
    Random random(7);
    for (const auto& search : stressSearches()) {
      if (search.name.starts_with("neighbours_")) continue;
      const bool large = search.inputs[0].size() > 1'000'000;
      cases.push_back({search.name,
                       withNoise(search, kChannels.at(large ? 0 : cases.size() % kChannels.size()), random),
                       {}});
    }
    return withHalfCases(cases);
  }

  Problem randomCase(std::uint64_t seed) const override {
    Random random(seed);
    return withNoise(randomSearch(seed), seed % 2 == 0 ? 4 * random.integer(1, 16) : random.integer(2, 40),
                     random);
  }

 protected:
  Variation variation(const std::string& workload) const override { return variationOf(workload); }
  void checkParams(const Params& params) const override {
    requireElementLimit(params, {"batch", "points", "channels"});
  }
  Problem problemOn(const Batch& clouds, const Params& params) const override {
    return problemOnClouds(clouds, params, integerParam(params, "channels"));
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<InterpolateOp>();
  op->kernels = KS_VARIANTS_OF(three_interpolate);
  return op;
}

Problem makeProblem(const SearchCase& search, const Array& features) {
  const Array& queries = search.inputs[kQueries];
  Problem problem{.params = {},
                  .inputs = search.inputs,
                  .outputs = {{DType::Float32, {queries.dim(0), queries.dim(1), features.dim(2)}},
                              {search.indexType, queries.shape()},
                              {DType::Float32, queries.shape()}},
                  .context = {}};
  problem.inputs.push_back(features);
  return problem;
}

Variation variationOf(const std::string& workload) {
  if (workload == "channels_first") return {"batch4k", {{"channels", 256}, {"index_type", "int32"}}};
  return {workload, {{"channels", workload == "sweep" ? 64 : 128}}};
}

Neighbours neighboursOn(const Batch& clouds, const Params& params) {
  const Problem problem = problemOnClouds(clouds, params, 1);
  const Outputs found = callOnHost(kCpuKernel, problem);
  return {problem.inputs[kKnown], found[kIndices], found[kWeights]};
}

}  // namespace ks::three_interpolate
