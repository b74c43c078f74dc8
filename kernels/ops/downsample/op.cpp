#include <algorithm>
#include <array>
#include <map>

#include "kernels/harness/dense/dense_op.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/dense/pair.h"
#include "kernels/harness/large_cases.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/downsample/launchers.h"
#include "kernels/ops/downsample/superpixels.h"
#include "kernels/stereo/stereo_match.h"

namespace ks::downsample {
namespace {

// Of [B,H,W] each.
Problem problemOf(const Array& disparity, const Array& labels) {
  const auto blocks = [&](std::size_t axis) { return divideUp<std::int64_t>(disparity.dim(axis), kSide); };
  return {.params = {},
          .inputs = {disparity, labels},
          .outputs = {{DType::Float32, {disparity.dim(0), blocks(1), blocks(2), kModes}}},
          .context = {}};
}

// Patches with wavy edges, each at one of a few disparities that lie near enough to merge at times, and with
// holes. Quarters make ties, and medians exactly 0.5 apart.
Problem randomProblem(const Shape& shape, std::int64_t patch, bool quarters, Random& random) {
  Array disparity(DType::Float32, shape);
  Array labels(DType::Int32, shape);
  std::vector<float> levels(251);
  for (float& level : levels) level = random.uniform(20, 24);
  for (std::int64_t i = 0; i < labels.size(); ++i) {
    const auto [y, x] = std::div(i, shape[2]);
    const auto label = (y + x / 3 % 3) / patch * 101 + (x + y / 2 % 4) / patch;
    labels.data<std::int32_t>()[i] = static_cast<std::int32_t>(label - 150);
    const float value = levels[label % levels.size()] + 0.2F * random.normal();
    const std::array<float, 4> holes{0, -1, NAN, INFINITY};
    const auto draw = random.integer(0, 59);
    disparity.data<float>()[i] = draw < 4 ? holes[draw] : (quarters ? std::round(4 * value) / 4 : value);
  }
  return problemOf(disparity, labels);
}

// One row of pixels.
TestCase ofRow(std::string name, const std::vector<float>& disparity, const std::vector<std::int32_t>& labels,
               const std::vector<float>& modes) {
  const Shape shape{1, 1, std::ssize(labels)};
  return {std::move(name),
          problemOf(Array::of(shape, disparity), Array::of(shape, labels)),
          {Array::of({1, 1, std::ssize(modes) / kModes, kModes}, modes)}};
}

float medianOf(std::vector<float> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// The rule, word for word.
void modesByRule(std::map<std::int32_t, std::vector<float>> groups, double* modes) {
  for (int mode = 0; mode < kModes && !groups.empty(); ++mode) {
    const float seed = medianOf(
        std::ranges::max_element(groups, {}, [](const auto& group) { return group.second.size(); })->second);
    std::vector<float> merged;
    std::erase_if(groups, [&](const auto& group) {
      const bool near = std::abs(medianOf(group.second) - seed) < kMergeWithin;
      if (near) merged.insert(merged.end(), group.second.begin(), group.second.end());
      return near;
    });
    modes[mode] = medianOf(merged);
  }
}

class DownsampleOp : public DenseOp {
 public:
  Params resolve(const Arrays& /*input*/, Params params) const override { return params; }

  Axes axesOf(const Arrays& input, const Params& params) const override { return imageAxes(input, params); }

  Problem problem(const Arrays& input, const Params& params) const override {
    const Array& left = input.at("left");
    const Array disparity =
        input.contains("truth") ? input.at("truth") : clearDisparities(left, input.at("right"));
    const Array labels = superpixels(left, integerParam(params, "superpixel_size"));
    const Shape shape{1, left.dim(0), left.dim(1)};
    Problem problem = problemOf(disparity.reshaped(shape), labels.reshaped(shape));
    problem.params = params;
    problem.context = {{"left", outlined(left, labels)}};
    return problem;
  }

  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& /*params*/) const override {
    return problemOf(ports[0], ports[1]);
  }

  Problem workload(const std::string& /*name*/, const Arrays& /*sweep*/) const override {
    Random random(1);
    return randomProblem({8, 384, 1248}, 10, false, random);
  }

  Metrics metrics(const Problem& /*problem*/, const Outputs& outputs) const override {
    const auto used = std::ranges::count_if(outputs[0].values<float>(), [](float mode) { return mode > 0; });
    return {{"modes_per_block", static_cast<double>(kModes * used) / static_cast<double>(outputs[0].size())}};
  }

  std::vector<TestCase> edgeCases() const override {
    constexpr auto kMin = std::numeric_limits<std::int32_t>::min();
    constexpr auto kMax = std::numeric_limits<std::int32_t>::max();
    std::vector<TestCase> cases{
        ofRow("upper_median", {4, 1, 3, 2}, {7, 7, 7, 7}, {3, 0, 0, 0}),
        ofRow("largest_first_then_lowest_label", {9, 5, 1, 1}, {kMax, kMin, 3, 3}, {1, 5, 9, 0}),
        ofRow("half_a_pixel_is_not_within", {1, 1, 1.25, 1.375, 1.25, 1.5}, {0, 0, 1, 2, 3, 4},
              {1.25, 1.5, 0, 0}),
        ofRow("a_fifth_mode_is_dropped", {5, 4, 3, 2, 1}, {0, 1, 2, 3, 4}, {5, 4, 3, 2}),
        ofRow("disparities_of_very_different_sizes", {1e30F, 3, 1e-30F, 700, 2, 0}, {1, 1, 1, 1, 2, 2},
              {700, 2, 0, 0}),
        ofRow("holes_and_a_part_block", {0, -2, NAN, INFINITY, -INFINITY, 0, 0, 0, 6},
              std::vector<std::int32_t>(9), {0, 0, 0, 0, 6, 0, 0, 0})};
    Random random(2);
    cases.push_back({"few_odd_sizes", randomProblem({2, 19, 29}, 4, true, random), {}});
    cases.push_back({"few_a_label_for_each_pixel", randomProblem({1, 16, 16}, 1, false, random), {}});
    cases.push_back({"one_label", randomProblem({1, 24, 40}, 100, true, random), {}});
    cases.push_back({"one_column", randomProblem({3, 70, 1}, 3, true, random), {}});
    cases.push_back({"width_2053", randomProblem({2, 9, 2053}, 5, true, random), {}});
    cases.push_back({"batch_67", randomProblem({67, 7, 9}, 3, false, random), {}});
    return cases;
  }

  std::vector<TestCase> stressCases() const override {
    Random random(28);
    return {{"whole_image", randomProblem({2, 375, 1242}, 6, true, random), {}}};
  }

  std::vector<LargeCase> largeCases() const override {
    const auto of = [](const Shape& shape) {
      Random random(29);
      return randomProblem(shape, 5, true, random);
    };
    // Most pixels are holes, since a simple kernel's work grows with the square of those that are not.
    const auto sparse = [=] {
      Problem problem = of({3, 67, 515});
      const std::span disparity(problem.inputs[0].data<float>(), problem.inputs[0].size());
      for (std::size_t i = 0; i < disparity.size(); ++i) disparity[i] = i % 29 == 0 ? disparity[i] : 0;
      return problem;
    };
    return LargeCases()
        .longAxis("width", [=](std::int64_t width) { return of({1, 3, width}); })
        .longAxis("height", [=](std::int64_t height) { return of({1, height, 3}); })
        .manyItems([=] { return of({3, 3, 9}); })
        .manyBytes("disparity", sparse)
        .list();
  }

  Problem randomCase(std::uint64_t seed) const override {
    Random random(seed);
    const Shape shape{random.integer(1, 3), random.integer(8, 70), random.integer(8, 130)};
    return randomProblem(shape, random.integer(1, 9), seed % 2 == 0, random);
  }

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override {
    auto answer = blankAnswer(problem);
    const Shape& shape = problem.outputs[0].shape;
    const auto height = inputs[0].dim(1);
    const auto width = inputs[0].dim(2);
    const auto disparity = inputs[0].values<float>();
    const auto labels = inputs[1].values<std::int32_t>();
#pragma omp parallel for
    for (std::int64_t block = 0; block < shape[0] * shape[1] * shape[2]; ++block) {
      const auto top = block / shape[2] % shape[1] * kSide;
      const auto left = block % shape[2] * kSide;
      std::map<std::int32_t, std::vector<float>> groups;
      for (auto y = top; y < std::min(top + kSide, height); ++y) {
        for (auto x = left; x < std::min(left + kSide, width); ++x) {
          const auto at = (block / shape[2] / shape[1] * height + y) * width + x;
          if (std::isfinite(disparity[at]) && disparity[at] > 0) groups[labels[at]].push_back(disparity[at]);
        }
      }
      modesByRule(std::move(groups), answer[0].values.data<double>() + block * kModes);
    }
    return answer;
  }

  // A block's four modes are its four quarters, in reading order.
  void draw(Maps& maps) const override {
    const Array& modes = maps.output(0);
    const auto rows = modes.dim(1);
    const auto columns = modes.dim(2);
    const auto map = maps.add("modes", {1, 2 * rows, 2 * columns, maps.onImage(kSide / 2)});
    const auto values = modes.values<float>();
    maps.fold(0, [&](std::int64_t i) {
      const auto block = i / kModes;
      return Maps::Cell{map, 0, block / columns % rows * 2 + i % kModes / 2, block % columns * 2 + i % 2,
                        block < rows * columns && values[i] != 0};
    });
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<DownsampleOp>();
  op->kernels = KS_VARIANTS_OF(downsample);
  return op;
}

}  // namespace ks::downsample
