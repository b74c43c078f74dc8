// Correlation's problems, and their answer in float64.
#include "kernels/ops/correlation/op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "kernels/harness/dense/pair.h"
#include "kernels/harness/large_cases.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/correlation/exact.h"
#include "kernels/ops/correlation/launchers.h"
#include "kernels/stereo/stereo_match.h"

namespace ks::correlation {
namespace {

// Above this, the reference on a CPU takes more than seconds.
constexpr double kMaxVolume = 16e6;
constexpr std::int64_t kUsualDisparities = 48;

Shape volumeShape(const Shape& features, std::int64_t disparities, std::int64_t groups) {
  if (features[1] % groups != 0)
    throw InputError(fmt::format("groups is {}, which does not divide the {} channels", groups, features[1]));
  const Shape shape{features[0], groups, disparities, features[2], features[3]};
  requireRunnableSize("volume", shape);
  return shape;
}

Problem randomProblem(const Shape& shape, std::int64_t disparities, std::int64_t groups, DType dtype,
                      Random& random) {
  const Array left = normalArray(shape, random);
  return problemOf(left, normalArray(shape, random), disparities, groups, dtype);
}

// Scaled so that the mean over the channels is the descriptions' dot product.
Array featuresOf(const Array& image) {
  Array features = describePixels(image);
  const float scale = std::sqrt(static_cast<float>(kDescriptionChannels));
  for (float& value : std::span(features.data<float>(), features.size())) value *= scale;
  return features.reshaped({1, kDescriptionChannels, image.dim(0), image.dim(1)});
}

}  // namespace

Problem problemOf(const Array& left, const Array& right, std::int64_t disparities, std::int64_t groups,
                  DType dtype) {
  return inPrecision({.params = {{"disparities", disparities}, {"groups", groups}},
                      .inputs = {left, right},
                      .outputs = {{dtype, volumeShape(left.shape(), disparities, groups)}},
                      .context = {}},
                     dtype, {0, 1});
}

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<CorrelationOp>();
  op->kernels = KS_VARIANTS_OF(correlation);
  return op;
}

Params CorrelationOp::resolve(const Arrays& input, Params params) const {
  const Array& left = input.at("left");
  const bool given = params.contains("disparities");
  const auto wanted =
      given ? integerParam(params, "disparities") : estimateDisparities(left, input.at("right"));
  const auto groups = integerParam(params, "groups");
  // Disparities that are given count pixels of the images as they are, unless `shrink` is given too.
  if (given) params.try_emplace("shrink", std::int64_t{1});
  resolveShrink(input, params, static_cast<double>(wanted * groups), true, kMaxVolume);
  const auto shrink = integerParam(params, "shrink");
  params.try_emplace("disparities", divideUp(wanted, shrink));
  volumeShape({1, kDescriptionChannels, left.dim(0) / shrink, left.dim(1) / shrink},
              integerParam(params, "disparities"), groups);
  return params;
}

Axes CorrelationOp::axesOf(const Arrays& input, const Params& params) const {
  Axes axes = imageAxes(input, params);
  axes.insert({{"C", kDescriptionChannels},
               {"G", integerParam(params, "groups")},
               {"D", integerParam(params, "disparities")}});
  return axes;
}

Problem CorrelationOp::problem(const Arrays& input, const Params& params) const {
  const Arrays pair = shrunkPair(input, params);
  Problem problem =
      problemOf(featuresOf(pair.at("left")), featuresOf(pair.at("right")),
                integerParam(params, "disparities"), integerParam(params, "groups"), precisionOf(params));
  problem.params = params;
  problem.context = pair;
  return problem;
}

Problem CorrelationOp::captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                                const Params& params) const {
  return problemOf(ports[0], ports[1],
                   params.contains("disparities") ? integerParam(params, "disparities") : kUsualDisparities,
                   integerParam(params, "groups"), precisionOf(params));
}

Problem CorrelationOp::workload(const std::string& name, const Arrays& /*sweep*/) const {
  Random random(1);
  // The name gives the number of groups or of disparities.
  const std::int64_t number = std::stoi(name.substr(1));
  const auto groups = name[0] == 'g' ? number : 1;
  return randomProblem({1, groups == 40 ? 320 : 256, 96, 312}, name[0] == 'd' ? number : kUsualDisparities,
                       groups, precisionOfWorkload(name), random);
}

std::vector<TestCase> CorrelationOp::edgeCases() const {
  const Array left = Array::of<float>({1, 2, 1, 3}, {1, 2, 3, 4, 5, 6});
  const Array right = Array::of<float>({1, 2, 1, 3}, {1, 0, -1, 2, 4, 8});
  std::vector<TestCase> cases{{"three_pixels",
                               problemOf(left, right, 2, 1, DType::Float32),
                               {Array::of<float>({1, 1, 2, 1, 3}, {4.5, 10, 22.5, 0, 6, 12})}},
                              {"a_group_for_each_channel",
                               problemOf(left, right, 1, 2, DType::Float32),
                               {Array::of<float>({1, 2, 1, 1, 3}, {1, 0, -3, 8, 20, 48})}}};
  Random random(2);
  const auto add = [&](const char* name, const Shape& shape, std::int64_t disparities, std::int64_t groups,
                       DType dtype = DType::Float32) {
    cases.push_back({name, randomProblem(shape, disparities, groups, dtype, random), {}});
  };
  add("few_11_by_11", {1, 6, 11, 11}, 5, 2);
  add("few_more_disparities_than_columns", {2, 44, 4, 11}, 70, 1);
  add("few_half", {1, 36, 3, 44}, 20, 1, DType::Float16);
  add("few_bfloat16_odd", {1, 10, 3, 45}, 17, 2, DType::BFloat16);
  add("one_of_everything", {1, 1, 1, 1}, 1, 1);
  add("one_column", {1, 4, 300, 1}, 3, 1);
  add("odd_sizes", {3, 21, 5, 37}, 9, 3);
  add("width_2053", {2, 3, 2, 2053}, 6, 1);
  add("height_1031", {1, 2, 1031, 5}, 3, 2);
  add("channels_1031", {1, 1031, 2, 9}, 4, 1);
  add("disparities_261", {1, 4, 2, 270}, 261, 1);
  add("groups_40", {2, 320, 2, 20}, 8, 40);
  add("batch_67", {67, 2, 2, 5}, 3, 1);
  return cases;
}

std::vector<TestCase> CorrelationOp::stressCases() const {
  Random random(23);
  std::vector<TestCase> cases{
      {"long_rows", randomProblem({1, 16, 2, 1030}, 193, 2, DType::Float32, random), {}},
      {"many_channels", randomProblem({1, 515, 4, 40}, 48, 1, DType::Float32, random), {}},
      {"few_whole_vectors", randomProblem({1, 22, 3, 76}, 70, 2, DType::Float32, random), {}},
      {"rows_of_one_vector", randomProblem({2, 9, 45, 4}, 7, 1, DType::Float32, random), {}},
      {"forty_groups", randomProblem({2, 320, 5, 52}, 48, 40, DType::Float32, random), {}},
      {"half_in_whole_vectors", randomProblem({2, 106, 8, 13}, 20, 2, DType::Float16, random), {}},
      {"several_channel_tiles", randomProblem({1, 166, 4, 70}, 50, 2, DType::BFloat16, random), {}}};
  cases.push_back(
      {"eight_channels_in_half", randomProblem({1, 16, 3, 68}, 70, 2, DType::Float16, random), {}});
  // On tensor cores these meet the zeros outside the band.
  for (const DType dtype : {DType::Float32, DType::Float16}) {
    Array left = normalArray({1, 20, 2, 100}, random);
    Array right = normalArray(left.shape(), random);
    left.data<float>()[437] = INFINITY;
    right.data<float>()[1090] = NAN;
    cases.push_back(
        {fmt::format("{}_not_finite", info(dtype).name), problemOf(left, right, 21, 1, dtype), {}});
  }
  // These disparity counts fill each of the tensor-core kernel's band widths fully, partly, and several times
  // over.
  for (const std::int64_t disparities : {1, 33, 48, 61, 96, 127, 192, 250, 401}) {
    const DType dtype = cases.size() % 2 == 0 ? DType::Float16 : DType::BFloat16;
    cases.push_back({fmt::format("{}_disparities_{}", info(dtype).name, disparities),
                     randomProblem({2, 74, 4, 2 * (disparities + 20)}, disparities, 2, dtype, random),
                     {}});
  }
  return cases;
}

std::vector<LargeCase> CorrelationOp::largeCases() const {
  const auto of = [](const Shape& shape, std::int64_t disparities, std::int64_t groups) {
    Random random(24);
    return randomProblem(shape, disparities, groups, DType::Float32, random);
  };
  return LargeCases()
      .longAxis("width", [=](std::int64_t width) { return of({1, 2, 2, width}, 3, 1); })
      .longAxis("height", [=](std::int64_t height) { return of({1, 2, height, 3}, 2, 1); })
      .manyElements("volume", [=] { return of({1, 2, 1031, 2053}, 8, 1); })
      .manyItems([=] { return of({3, 2, 2, 5}, 3, 1); })
      .manyBytes("volume", [=] { return of({3, 3, 67, 515}, 3, 1); })
      .list();
}

Problem CorrelationOp::randomCase(std::uint64_t seed) const {
  Random random(seed);
  const auto groups = random.integer(1, 5);
  const Shape shape{random.integer(1, 3), groups * random.integer(1, 42), random.integer(1, 9),
                    random.integer(2, 160)};
  return randomProblem(shape, random.integer(1, 90), groups, precisionFor(seed), random);
}

std::vector<Exact> CorrelationOp::solve(const Problem& problem, const std::vector<Array>& inputs) const {
  const auto channels = inputs[0].dim(1) / problem.outputs[0].shape[1];
  return exactVolume<float>(problem, inputs[0], inputs[1], 1 / static_cast<double>(channels),
                            sumError(channels));
}

}  // namespace ks::correlation
