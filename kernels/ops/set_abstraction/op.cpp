// The layer on a cloud, with seeded weights.
#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "kernels/harness/error_tally.h"
#include "kernels/harness/large_cases.h"
#include "kernels/harness/points/layouts.h"
#include "kernels/harness/points/picture.h"
#include "kernels/ops/cloud_op.h"
#include "kernels/ops/set_abstraction/layer.h"
#include "kernels/ops/set_abstraction/mlp.h"

namespace ks::set_abstraction {
namespace {

// Relative to the largest output. It covers three matrix products that are summed in any order.
constexpr double kTolerance = 256 * FLT_EPSILON;

struct Sizes {
  std::int64_t samples, neighbours, channels, width;
  double radius;
};

// He's initialisation, for coordinates in units of the radius.
Problem makeProblem(const Array& clouds, const Sizes& sizes) {
  Random random(10);
  const auto layer = [&](std::int64_t inputs, std::int64_t outputs) {
    return noise({inputs + 1, outputs}, random, std::sqrt(6 / static_cast<float>(inputs)));
  };
  Array first = layer(3 + sizes.channels, sizes.width);
  if (const auto radius = static_cast<float>(sizes.radius); std::isnormal(radius * radius)) {
    for (float& weight : std::span(first.data<float>(), 3 * sizes.width)) weight /= radius;
  }
  return {.params = {{"radius", sizes.radius}, {"neighbours", sizes.neighbours}, {"samples", sizes.samples}},
          .inputs = {clouds, sizes.channels > 0 ? featuresOf(clouds, sizes.channels, false) : Array(),
                     Array(), first, layer(sizes.width, sizes.width), layer(sizes.width, 2 * sizes.width)},
          .outputs = {{DType::Float32, {clouds.dim(0), sizes.samples, 2 * sizes.width}},
                      {DType::Float32, {clouds.dim(0), sizes.samples, 3}}},
          .context = {}};
}

// For a neighbour's offset d along x, its MLP gives 2d + 1 and -d, each at least zero.
TestCase workedByHand() {
  Problem problem = makeProblem(alongX({0, 0.5F, 3, 2.25F}), {2, 2, 0, 1, 1});
  problem.inputs[kFirstLayer] = Array::of<float>({4, 1}, {1, 0, 0, 1});
  problem.inputs[kSecondLayer] = Array::of<float>({2, 1}, {1, 0});
  problem.inputs[kThirdLayer] = Array::of<float>({2, 2}, {2, -1, -1, 1});
  return {"worked_by_hand", problem, {Array::of<float>({1, 2, 2}, {2, 0, 1, 0.75F}), alongX({0, 3})}};
}

// Each point is a ball. For its feature f, its MLP gives 2f + 1 and 1 - f, with f and both at least zero.
TestCase infiniteFeatures() {
  Problem problem = makeProblem(alongX({0, 9, 4}), {3, 2, 1, 1, 1});
  problem.inputs[kFeatures] = Array::of<float>({1, 3, 1}, {INFINITY, -INFINITY, 0.5F});
  problem.inputs[kFirstLayer] = Array::of<float>({5, 1}, {0, 0, 0, 1, 0});
  problem.inputs[kSecondLayer] = Array::of<float>({2, 1}, {1, 0});
  problem.inputs[kThirdLayer] = Array::of<float>({2, 2}, {2, -1, 1, 1});
  return {"few_infinite_features",
          problem,
          {Array::of<float>({1, 3, 2}, {INFINITY, 0, 1, 1, 2, 0.5F}), alongX({0, 9, 4})}};
}

// The first layer's weights of one feature are positive, so its ReLU turns -inf there into zeros. Such rows
// lie among finite ones, in layers that are wider than a warp.
TestCase maskedFeatures(Random& random) {
  constexpr std::int64_t kChannels = 4;
  constexpr std::int64_t kWidth = 40;
  Problem problem = makeProblem(makeClouds(Layout::Sphere, 2, 60, random), {9, 19, kChannels, kWidth, 0.9});
  for (float& weight : std::span(problem.inputs[kFirstLayer].data<float>() + (3 * kWidth), kWidth))
    weight = std::abs(weight);
  for (std::int64_t point = 0; point < 120; point += 11)
    problem.inputs[kFeatures].data<float>()[point * kChannels] = -INFINITY;
  return {"few_masked_features", problem, {}};
}

class SetAbstractionOp : public CloudOp {
 public:
  Axes axesOf(const Arrays& input, const Params& params) const override {
    Axes axes = CloudOp::axesOf(input, params);
    axes["2W"] = 2 * axes["W"];
    return axes;
  }

  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& params) const override {
    const auto inputs = 3 + (ports[kFeatures] ? ports[kFeatures].dim(2) : 0);
    const auto width = ports[kFirstLayer].dim(1);
    if (ports[kFirstLayer].dim(0) != inputs + 1 || ports[kSecondLayer].dim(0) != width + 1 ||
        ports[kThirdLayer].dim(0) != width + 1) {
      throw InputError("each layer needs a row for each of its inputs, and one more for the bias");
    }
    const Params resolved = only(resolveOn(ports[kPoints], params), {"radius", "neighbours", "samples"});
    const auto batch = ports[kPoints].dim(0);
    const auto samples = integerParam(resolved, "samples");
    return {.params = resolved,
            .inputs = ports,
            .outputs = {{DType::Float32, {batch, samples, ports[kThirdLayer].dim(1)}},
                        {DType::Float32, {batch, samples, 3}}},
            .context = {}};
  }

  Judgement validate(const Problem& /*problem*/, const Outputs& expected,
                     const Outputs& actual) const override {
    const auto samples = actual[kCentres].dim(1);
    if (expected[kCentres] != actual[kCentres]) {
      ErrorTally centres("centres", expected[kCentres], actual[kCentres]);
      for (std::int64_t i = 0, size = actual[kCentres].size(); i < size; ++i) centres.add(i, 0);
      if (Judgement judgement = centres.judgement("position of centre", samples, 3);
          !isRight(judgement.verdict))
        return judgement;
    }
    double largest = 0;
    for (const float value : expected[kPooled].values<float>())
      largest = std::isfinite(value) ? std::max<double>(largest, value) : largest;
    ErrorTally pooled("pooled", expected[kPooled], actual[kPooled]);
    for (std::int64_t i = 0, size = actual[kPooled].size(); i < size; ++i)
      pooled.add(i, kTolerance * largest);
    return pooled.judgement("centre", samples, actual[kPooled].dim(2));
  }

  Metrics metrics(const Problem& problem, const Outputs& outputs) const override {
    return {{"coverage_radius",
             coverageRadius(firstCloud(problem.inputs[kPoints]), firstCloud(outputs[kCentres]))}};
  }

  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override {
    const auto centres = firstCloud(outputs[kCentres]);
    const Neighbourhoods picture{
        firstCloud(problem.inputs[kPoints]),
        centres,
        ballsOf({problem.inputs[kPoints], problem.inputs[kLengths]}, outputs[kCentres], problem.params),
        std::vector(centres.size(), static_cast<float>(realParam(problem.params, "radius"))),
        {{"norm of the features", rowNorms(outputs[kPooled])}}};
    return picture.keep(problem, outputs, spec.exact, full);
  }

  std::vector<TestCase> edgeCases() const override {
    std::vector<TestCase> cases{workedByHand()};
    Random random(20);
    const auto add = [&](const char* name, std::int64_t batch, std::int64_t count, const Sizes& sizes) {
      cases.push_back({name, makeProblem(makeClouds(Layout::Sphere, batch, count, random), sizes), {}});
    };
    add("three_clouds", 3, 257, {33, 9, 5, 7, 0.4});
    add("one_of_each", 1, 1, {1, 1, 1, 1, 1});
    add("no_features", 2, 100, {9, 4, 0, 8, 0.2});
    add("wide_layers", 2, 300, {5, 70, 67, 131, 1.1});
    add("few_centres", 2, 60, {5, 19, 70, 40, 0.9});
    add("few_channels", 1, 40, {3, 8, 0, 3, 2});
    add("points_4099", 1, 4099, {130, 3, 2, 4, 0.1});
    add("batch_67", 67, 19, {3, 4, 2, 4, 0.9});
    add("lengths", 4, 100, {20, 8, 3, 8, 0.5});
    cases.back().problem.inputs[kLengths] = lengthsOf({100, 0, 7, 21});
    cases.push_back(
        {"integer_lattice", makeProblem(makeClouds(Layout::Grid, 2, 700, random), {1, 40, 3, 8, 2}), {}});
    return cases;
  }

  std::vector<LargeCase> largeCases() const override {
    const auto of = [](std::int64_t batch, std::int64_t count, std::int64_t channels) {
      return makeProblem(cloudsWithFarEnd(batch, count), {2, 3, channels, 4, 2.5});
    };
    return LargeCases()
        .longestAxis("points", [=](std::int64_t count) { return of(1, count, 1); })
        .manyItems([=] { return of(3, 9, 1); })
        .manyBytes("points", [=] { return of(3, 70001, 3); })
        .list();
  }

  std::vector<TestCase> stressCases() const override {
    std::vector<TestCase> cases;
    cases.reserve(kLayoutNames.size() + 7);
    Random random(11);
    for (std::size_t layout = 0; layout < kLayoutNames.size(); ++layout) {
      cases.push_back(
          {kLayoutNames.at(layout),
           makeProblem(makeClouds(static_cast<Layout>(layout), 2, 900, random), {40, 9, 5, 8, 1.5}),
           {}});
    }
    for (const std::int64_t width : {384, 385}) {
      cases.push_back({"width_" + std::to_string(width),
                       makeProblem(makeClouds(Layout::Sphere, 1, 90, random), {7, 20, 1500, width, 1}),
                       {}});
    }
    cases.push_back(
        {"nan_feature", makeProblem(makeClouds(Layout::Sphere, 1, 90, random), {30, 9, 2, 5, 0.5}), {}});
    cases.back().problem.inputs[kFeatures].data<float>()[1] = NAN;
    cases.push_back({"one_point", makeProblem(alongX({1}), {1, 4, 0, 4, 1}), {}});
    cases.push_back(
        {"large", makeProblem(makeClouds(Layout::Sphere, 1, 20000, random), {600, 32, 4, 32, 0.1}), {}});
    cases.push_back(infiniteFeatures());
    cases.push_back(maskedFeatures(random));
    return cases;
  }

  Problem randomCase(std::uint64_t seed) const override {
    const SearchCase search = randomSearch(seed);
    const Array& clouds = search.inputs[0];
    Random random(seed);
    Problem problem =
        makeProblem(clouds, {std::min(search.inputs[1].dim(1), clouds.dim(1)), search.neighbours,
                             random.integer(0, 8), random.integer(8, 24), search.radius});
    problem.inputs[kLengths] = search.inputs[2];
    return problem;
  }

 protected:
  void checkParams(const Params& params) const override {
    requireElementLimit(params, {"batch", "points", "channels"});
    requireElementLimit(params, {"batch", "samples", "neighbours", "channels"});
    requireElementLimit(params, {"batch", "samples", "width"});
  }

  Problem problemOn(const Batch& clouds, const Params& params) const override {
    Problem problem =
        makeProblem(clouds.points, {integerParam(params, "samples"), integerParam(params, "neighbours"),
                                    integerParam(params, "channels"), integerParam(params, "width"),
                                    realParam(params, "radius")});
    problem.inputs[kLengths] = clouds.lengths;
    return problem;
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {  // NOLINT(misc-use-internal-linkage)
  auto op = std::make_unique<SetAbstractionOp>();
  addVariants(*op);
  return op;
}

}  // namespace ks::set_abstraction
