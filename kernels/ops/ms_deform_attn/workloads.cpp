// The standard workloads, and the edge cases.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/core/random.h"
#include "kernels/harness/large_cases.h"
#include "kernels/ops/ms_deform_attn/op.h"

namespace ks::ms_deform_attn {
namespace {

struct Location {
  float u, v;
};

// Normal values, weights that add up to one for each head, and locations a little past every edge.
Problem randomProblem(const Sizes& sizes, Random& random) {
  Problem problem = blankProblem(sizes);
  const auto fill = [&](Port port, auto draw) {
    std::generate_n(problem.inputs[port].data<float>(), problem.inputs[port].size(), draw);
  };
  fill(kValue, [&] { return random.normal(); });
  fill(kLocations, [&] { return random.uniform(-0.15F, 1.15F); });
  fill(kWeights, [&] { return std::exp(random.normal()); });
  const auto samples = std::ssize(sizes.levels) * sizes.points;
  for (std::int64_t start = 0; start < problem.inputs[kWeights].size(); start += samples) {
    const std::span row(problem.inputs[kWeights].data<float>() + start, samples);
    float total = 0;
    for (const float weight : row) total += weight;
    for (float& weight : row) weight /= total;
  }
  return problem;
}

std::vector<Location> pixelCentres(const std::vector<Level>& levels) {
  std::vector<Location> centres;
  const auto centre = [](std::int64_t index, std::int64_t size) {
    return (static_cast<float>(index) + 0.5F) / static_cast<float>(size);
  };
  for (const auto& [height, width] : levels) {
    for (std::int64_t i = 0; i < height * width; ++i)
      centres.push_back({centre(i % width, width), centre(i / width, height)});
  }
  return centres;
}

// Deformable DETR's initial offsets, plus a pixel of noise: each head looks along its own direction, and
// its k-th point lies k pixels out.
void placeRound(const std::vector<Location>& anchors, const Sizes& sizes, Random& random, float* location) {
  for (std::int64_t row = 0; row < sizes.batch * sizes.queries * sizes.heads; ++row) {
    const Location anchor = anchors[row / sizes.heads % sizes.queries];
    const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(row % sizes.heads) /
                        static_cast<float>(sizes.heads);
    const float longer = std::max(std::abs(std::cos(angle)), std::abs(std::sin(angle)));
    for (const auto& [height, width] : sizes.levels) {
      for (std::int64_t point = 1; point <= sizes.points; ++point) {
        const float reach = static_cast<float>(point) / longer;
        *location++ = anchor.u + (reach * std::cos(angle) + random.normal()) / static_cast<float>(width);
        *location++ = anchor.v + (reach * std::sin(angle) + random.normal()) / static_cast<float>(height);
      }
    }
  }
}

// One level, of the values 1 2 over 3 4, sampled at each location with a weight of one.
TestCase onTwoByTwo(std::string name, const std::vector<float>& locations, const std::vector<float>& answer) {
  const auto queries = std::ssize(answer);
  Problem problem = blankProblem({1, queries, 1, 1, 1, {{2, 2}}});
  std::ranges::copy(std::array{1.0F, 2.0F, 3.0F, 4.0F}, problem.inputs[kValue].data<float>());
  std::ranges::copy(locations, problem.inputs[kLocations].data<float>());
  std::fill_n(problem.inputs[kWeights].data<float>(), queries, 1.0F);
  return {std::move(name), std::move(problem), {Array::of({1, queries, 1}, answer)}};
}

}  // namespace

Problem AttentionOp::workload(const std::string& name, const Arrays& /*sweep*/) const {
  Random random(1);
  Sizes sizes = name == "nmrf" ? Sizes{2, 0, 8, 8, 4, {{96, 312}}}
                               : Sizes{2, 0, 8, 32, 4, {{100, 134}, {50, 67}, {25, 34}, {13, 17}}};
  std::vector<Location> anchors = pixelCentres(sizes.levels);
  if (name == "decoder") {
    anchors.resize(300);
    for (auto& anchor : anchors) anchor = {random.uniform(), random.uniform()};
  }
  sizes.queries = std::ssize(anchors);
  Problem problem = randomProblem(sizes, random);
  Array& locations = problem.inputs[kLocations];
  if (name == "scattered") {
    std::generate_n(locations.data<float>(), locations.size(), [&] { return random.uniform(); });
  } else {
    placeRound(anchors, sizes, random, locations.data<float>());
  }
  return inPrecision(std::move(problem), precisionOfWorkload(name), {kValue});
}

std::vector<TestCase> AttentionOp::edgeCases() const {
  std::vector<TestCase> cases{
      onTwoByTwo("pixel_centres_in_x_y_order", {0.25F, 0.25F, 0.75F, 0.25F, 0.25F, 0.75F}, {1, 2, 3}),
      onTwoByTwo("bilinear", {0.5F, 0.5F, 0.375F, 0.25F}, {2.5F, 1.25F}),
      onTwoByTwo("zero_outside", {0, 0, 1, 0.75F, -0.25F, 0.25F, 1e6F, 0.5F}, {0.25F, 2, 0, 0}),
      onTwoByTwo("between_pixels", {0.5F, 0.5F, 0.375F, 0.375F}, {2.5F, 1.75F}),
      onTwoByTwo("not_finite_is_outside",
                 {NAN, 0.5F, 0.5F, NAN, INFINITY, 0.5F, 0.5F, -INFINITY, 1e30F, -1e30F}, {0, 0, 0, 0, 0}),
  };
  Random random(26);
  const auto add = [&](std::string name, const Sizes& sizes, DType dtype = DType::Float32) {
    cases.push_back({std::move(name), inPrecision(randomProblem(sizes, random), dtype, {kValue}), {}});
  };
  add("three_items", {3, 37, 5, 7, 3, {{9, 13}, {5, 7}}});
  add("one_of_everything", {1, 1, 1, 1, 1, {{1, 1}}});
  add("levels_one_pixel_thin", {1, 129, 2, 16, 3, {{1, 40}, {40, 1}, {1, 1}}});
  add("heads_17", {2, 9, 17, 32, 4, {{4, 5}, {2, 3}}});
  add("channels_1031", {1, 5, 2, 1031, 2, {{3, 4}}});
  add("levels_9_points_35", {1, 7, 2, 3, 35, std::vector<Level>(9, {3, 5})});
  add("queries_4099", {1, 4099, 1, 2, 2, {{3, 4}}});
  add("pixels_70700", {1, 67, 1, 2, 4, {{70, 1010}, {3, 4}}});
  add("batch_65", {65, 11, 2, 8, 2, {{6, 5}}});
  add("few_half", {2, 37, 2, 32, 4, {{9, 13}, {5, 7}}}, DType::Float16);
  add("few_bfloat16_odd", {1, 37, 2, 11, 3, {{9, 13}}}, DType::BFloat16);
  return cases;
}

std::vector<LargeCase> AttentionOp::largeCases() const {
  const auto of = [](const Sizes& sizes) {
    Random random(27);
    return inPrecision(randomProblem(sizes, random), DType::Float32, {kValue});
  };
  return LargeCases()
      .longAxis("queries", [=](std::int64_t queries) { return of({1, queries, 2, 3, 2, {{33, 35}}}); })
      .longAxis("pixels",
                [=](std::int64_t pixels) { return of({1, 131, 2, 3, 2, {{pixels / 256 + 1, 257}, {3, 4}}}); })
      .manyElements("value", [=] { return of({1, 131, 1, 1, 2, {{4099, 4099}, {3, 5}}}); })
      .manyItems([=] { return of({3, 2, 2, 3, 2, {{2, 3}}}); })
      .manyBytes("value", [=] { return of({3, 1155, 3, 33, 1, {{33, 35}}}); })
      .manyBytes("locations", [=] { return of({3, 1155, 1, 1, 9, {{5, 7}}}); })
      .list();
}

std::vector<TestCase> AttentionOp::stressCases() const {
  std::vector<TestCase> cases;
  Random random(2);
  const auto add = [&](std::string name, const Sizes& sizes, DType dtype = DType::Float32) {
    cases.push_back({std::move(name), inPrecision(randomProblem(sizes, random), dtype, {kValue}), {}});
  };
  for (const std::int64_t channels : {1, 2, 3, 4, 5, 6, 7, 8, 9, 30, 32, 33, 64, 257, 1028}) {
    const bool few = channels == 5 || channels == 9 || channels == 30 || channels == 32;
    add(fmt::format("{}channels_{}", few ? "few_" : "", channels),
        {2, 37, 3, channels, 4, {{9, 13}, {5, 7}}});
  }
  add("few_queries", {2, 9, 2, 12, 2, {{20, 30}, {10, 15}}});
  add("a_query_for_each_pixel", {2, 152, 2, 8, 2, {{9, 13}, {5, 7}}});
  // Enough rows to fill a small GPU, or a large one, at each width that has a kernel of its own.
  for (const std::int64_t channels : {4, 8, 16, 32, 64}) {
    add(fmt::format("few_on_pixels_{}", channels), {1, 152, 8, channels, 4, {{9, 13}, {5, 7}}});
    add(fmt::format("on_pixels_half_{}", 2 * channels),
        {2, 4603, 8 / (channels > 16 ? 4 : 1), 2 * channels, 4, {{59, 65}, {24, 32}}}, DType::Float16);
  }
  add("few_eight_points", {2, 61, 3, 32, 8, {{9, 13}, {1, 7}, {5, 1}}});
  // More groups of four points than a row has lanes, and enough rows to fill a large GPU.
  add("eight_points", {2, 601, 8, 32, 8, {{9, 13}, {1, 7}, {5, 1}}});
  add("twelve_points_bfloat16", {2, 1101, 8, 32, 12, {{9, 13}, {5, 7}}}, DType::BFloat16);
  for (const std::int64_t points : {3, 4}) {
    add(fmt::format("few_not_finite_{}", points), {1, 70, 2, 32, points, {{9, 13}, {5, 7}}});
    Array& locations = cases.back().problem.inputs[kLocations];
    for (std::int64_t i = 0; i < locations.size(); i += 7)
      locations.data<float>()[i] = std::array{NAN, INFINITY, -INFINITY, 1e30F, -3e9F}.at(i % 5);
  }
  add("few_many_samples", {1, 70, 2, 12, 61, {{8, 8}, {7, 3}, {4, 4}, {2, 9}, {3, 3}}});
  add("many_samples_few_channels", {1, 300, 1, 5, 61, {{8, 8}, {7, 3}}});
  add("eight_heads_of_eight", {2, 1001, 8, 8, 4, {{24, 78}}});
  return cases;
}

Problem AttentionOp::randomCase(std::uint64_t seed) const {
  Random random(seed);
  Sizes sizes{random.integer(1, 4),  random.integer(1, 700), random.integer(1, 8),
              random.integer(1, 12), random.integer(1, 9),   {}};
  if (seed % 2 == 0) sizes.channels *= 4;
  sizes.levels.resize(random.integer(1, 5));
  for (auto& level : sizes.levels) level = {random.integer(1, 40), random.integer(1, 40)};
  return inPrecision(randomProblem(sizes, random), precisionFor(seed), {kValue});
}

}  // namespace ks::ms_deform_attn
