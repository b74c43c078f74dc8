#include "kernels/ops/voxelize/cases.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/harness/large_cases.h"
#include "kernels/ops/cloud_op.h"

namespace ks::voxelize {
namespace {

struct CloudSizes {
  std::int64_t batch, points, channels;
};

// Cubic voxels, from -reach to reach along each axis.
Settings cube(double size, double reach, std::int64_t maxPoints, std::int64_t maxVoxels) {
  return {{size, size, size}, {-reach, -reach, -reach, reach, reach, reach}, maxPoints, maxVoxels};
}

Problem withFeatures(const Array& clouds, std::int64_t channels, const Settings& settings) {
  Random random(24);
  return makeProblem({clouds, noise({clouds.dim(0), clouds.dim(1), channels}, random), {}},
                     settings.params());
}

TestCase caseOf(std::string name, Layout layout, CloudSizes sizes, const Settings& settings,
                float scale = 1) {
  Random random(sizes.points);
  const Array clouds = makeClouds(layout, sizes.batch, sizes.points, random, scale);
  return {std::move(name), withFeatures(clouds, sizes.channels, settings), {}};
}

// The third cell to appear is dropped, and so is the third point of the first. The last point is on the
// grid's upper bound.
TestCase knownAnswer() {
  const std::vector<Point> points{{2.5, 1, 0},   {-0.5, 0, 0}, {0, 0, 1}, {2, 1.5, 0},
                                  {1.5, 0.5, 0}, {2, 1, 0.5},  {3, 0, 0}};
  return {"voxels_come_in_order_of_appearance",
          makeProblem({asClouds(points, 1), Array::of<float>({1, 7, 1}, {1, 2, 4, 8, 16, 32, 64}), {}},
                      Settings{{1, 1, 1}, {0, 0, 0, 3, 2, 2}, 2, 2}.params()),
          {Array::of<float>({1, 2, 2, 1}, {1, 8, 4, 0}), Array::of<int>({1, 2, 3}, {0, 1, 2, 1, 0, 0}),
           Array::of<int>({1, 2}, {2, 1}), Array::of<int>({1}, {2}), Array::of<float>({1, 2, 1}, {4.5, 4}),
           Array::of<int>({1, 2, 2}, {0, 3, 2, -1}), Array::of<int>({1, 7}, {0, -1, 1, 0, -1, 0, -1})}};
}

}  // namespace

Params Settings::params() const {
  Params params{{"max_points", maxPoints}, {"max_voxels", maxVoxels}};
  for (std::size_t axis = 0; axis < kAxisNames.size(); ++axis) {
    const std::string name = kAxisNames.at(axis);
    params.insert({{"size_" + name, size.at(axis)},
                   {"min_" + name, range.at(axis)},
                   {"max_" + name, range.at(3 + axis)}});
  }
  return params;
}

Problem makeProblem(const std::vector<Array>& inputs, const Params& params) {
  const auto batch = inputs[0].dim(0);
  const auto channels = inputs[1].dim(2);
  const auto voxels = integerParam(params, "max_voxels");
  const auto slots = integerParam(params, "max_points");
  return {.params = params,
          .inputs = inputs,
          .outputs = {{DType::Float32, {batch, voxels, slots, channels}},
                      {DType::Int32, {batch, voxels, 3}},
                      {DType::Int32, {batch, voxels}},
                      {DType::Int32, {batch}},
                      {DType::Float32, {batch, voxels, channels}},
                      {DType::Int32, {batch, voxels, slots}},
                      {DType::Int32, {batch, inputs[0].dim(1)}}},
          .context = {}};
}

std::vector<TestCase> edgeProblems() {
  using enum Layout;
  std::vector<TestCase> cases{
      knownAnswer(),
      caseOf("three_clouds", Sphere, {3, 1257, 4}, cube(0.25, 1, 5, 400)),
      caseOf("one_of_each", Repeated, {1, 1, 1}, cube(8, 4, 1, 1)),
      caseOf("too_many_voxels", Sphere, {2, 2100, 3}, cube(0.125, 1, 3, 77)),
      caseOf("all_in_one_voxel", Repeated, {2, 3001, 2}, cube(1, 4, 35, 3)),
      caseOf("all_outside", Repeated, {2, 40, 2}, cube(0.5, 1, 4, 9)),
      caseOf("pillars", Clusters, {2, 4099, 5}, {{0.16, 0.2, 4}, {0, -2, -3, 11.2, 2, 1}, 32, 600}),
      caseOf("points_on_the_faces", Grid, {1, 3000, 3}, {{0.1, 0.2, 0.3}, {0, 0, 0, 2, 1.6, 0.6}, 4, 3000},
             0.1F),
      caseOf("range_of_no_whole_voxels", Sphere, {1, 900, 1},
             {{0.3, 0.4, 0.7}, {-1, -1, -1, 0.6, 0.5, 0.1}, 6, 90}),
      caseOf("grid_past_2^32_cells", Duplicates, {2, 500, 2}, cube(1.0 / 4096, 8, 7, 100)),
      caseOf("channels_67", Sphere, {1, 300, 67}, cube(0.5, 1, 9, 70)),
      caseOf("batch_67", Sphere, {67, 19, 3}, cube(1, 1, 2, 7)),
      {"points_70001", withFeatures(cloudsWithFarEnd(1, 70001), 1, cube(2, 24, 3, 80)), {}},
      caseOf("lengths", Sphere, {5, 1100, 4}, cube(0.5, 1, 8, 50))};
  cases.back().problem.inputs[2] = lengthsOf({1100, 1, 0, 1025, 37});
  return cases;
}

std::vector<TestCase> stressProblems() {
  using enum Layout;
  std::vector<TestCase> cases{
      caseOf("grid_past_2^64_cells", Duplicates, {2, 500, 2}, cube(0x1p-20, 8, 7, 100)),
      caseOf("a_voxel_for_each_point", Line, {2, 5000, 1}, {{1, 1, 1}, {0, 0, 0, 5000, 1, 1}, 1, 5000}),
      {"more_tiles_than_threads", withFeatures(cloudsWithFarEnd(1, 1'050'001), 1, cube(2, 24, 3, 80)), {}},
      caseOf("few_short_segments", Sphere, {2, 1100, 3}, cube(0.5, 1, 5, 40)),
      caseOf("few_segments_for_a_block", Sphere, {1, 17000, 1}, cube(1, 1, 40, 8)),
      caseOf("few_long_segments", Sphere, {1, 900, 2}, cube(1, 1, 40, 8))};
  // Round a warp, the longest segment that is not selected by one, a tile, and the longest that is.
  for (const std::int64_t count : {31, 32, 33, 63, 64, 65, 1023, 1024, 1025, 2047, 2048, 2049})
    cases.push_back(caseOf(fmt::format("voxel_of_{}", count), Repeated, {3, count, 2}, cube(1, 4, 20, 2)));
  for (const std::int64_t slots : {1, 32, 33, 64, 65, 128, 129, 256, 257, 600})
    cases.push_back(
        caseOf(fmt::format("max_points_{}", slots), Clusters, {2, 5000, 2}, cube(1, 16, slots, 60)));
  for (std::size_t layout = 0; layout < kLayoutNames.size(); ++layout)
    cases.push_back(
        caseOf(kLayoutNames.at(layout), static_cast<Layout>(layout), {1, 20001, 3}, cube(0.07, 20, 6, 2500)));
  return cases;
}

Problem randomProblem(std::uint64_t seed) {
  Random random(seed);
  const Layout layout = seed == 1 ? Layout::Sphere : anyLayout(random);
  const auto batch = random.integer(1, 3);
  const auto count = random.integer(2, seed % 2 == 0 ? 300 : 9000);
  const float scale = std::pow(10.0F, random.uniform(-4, 4));
  Settings settings{{}, {}, random.integer(2, seed % 4 == 0 ? 150 : 12), random.integer(1, 700)};
  for (std::size_t axis = 0; axis < kAxisNames.size(); ++axis) {
    settings.size.at(axis) = scale * std::pow(2.0F, random.uniform(-5, 1));
    settings.range.at(axis) = scale * random.uniform(-2, 0);
    settings.range.at(3 + axis) = scale * random.uniform(2, 14);
  }
  const Array clouds = makeClouds(layout, batch, count, random, scale);
  Problem problem = withFeatures(clouds, random.integer(1, 9), settings);
  if (seed % 3 == 0) problem.inputs[2] = anyLengths(batch, count, random);
  return problem;
}

std::vector<LargeCase> largeProblems() {
  const auto of = [](CloudSizes sizes, const Settings& settings) {
    return withFeatures(cloudsWithFarEnd(sizes.batch, sizes.points), sizes.channels, settings);
  };
  return LargeCases()
      .longAxis("points", [=](std::int64_t count) { return of({1, count, 2}, cube(2, 24, 3, 80)); })
      .longAxis("voxels",
                [=](std::int64_t count) { return of({1, count + 999, 1}, cube(0.002, 24, 2, count)); })
      .manyItems([=] { return of({3, 9, 1}, cube(4, 24, 2, 5)); })
      .manyBytes("features", [=] { return of({3, 2001, 129}, cube(2, 24, 3, 71)); })
      .manyBytes("voxels", [=] { return of({3, 301, 33}, cube(0.5, 24, 9, 121)); })
      .list();
}

}  // namespace ks::voxelize
