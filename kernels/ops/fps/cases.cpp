// The edge cases.
#include <fmt/format.h>

#include <cmath>

#include "kernels/harness/large_cases.h"
#include "kernels/harness/points/layouts.h"
#include "kernels/harness/points/scenes.h"
#include "kernels/ops/fps/op.h"

namespace ks::fps {
namespace {

TestCase onALine(std::string name, const std::vector<float>& xs, const std::vector<std::int64_t>& answer) {
  return {std::move(name),
          makeProblem(alongX(xs), std::ssize(answer)),
          {Array::of({1, std::ssize(answer)}, answer)}};
}

Problem withLengths(Problem problem, const std::vector<std::int64_t>& lengths) {
  problem.inputs[1] = lengthsOf(lengths);
  return problem;
}

// For the GPU's rounds, inside one block and across several.
void addCasesForRounds(std::vector<TestCase>& cases) {
  Random random(3);
  const auto add = [&](std::string name, Problem problem) {
    cases.push_back({std::move(name), std::move(problem), {}});
  };
  for (const std::int64_t count : {1000, 2048, 2049, 6144, 8192, 10241, 12288, 12289}) {
    add(fmt::format("rounds_of_{}", count),
        makeProblem(makeClouds(Layout::Sphere, 1, count, random), 1000, count / 3));
  }
  for (const std::int64_t count : {3000, 13000}) {
    for (std::size_t scene = 0; scene < kSceneNames.size(); ++scene) {
      add(fmt::format("{}_{}", kSceneNames.at(scene), count),
          makeProblem(makeScene(static_cast<Scene>(scene), 1, count, random), 600));
    }
    for (const Layout layout : {Layout::Grid, Layout::Line, Layout::Duplicates}) {
      add(fmt::format("ties_in_{}_{}", kLayoutNames.at(static_cast<std::size_t>(layout)), count),
          makeProblem(makeClouds(layout, 1, count, random), 1100, 77));
    }
    add(fmt::format("unequal_rounds_of_{}", count),
        withLengths(makeProblem(makeScene(Scene::HeavyTail, 4, count, random), 800, 5), {count, 1, 0, 700}));
    add(fmt::format("few_rounds_of_{}", count),
        makeProblem(makeClouds(Layout::Duplicates, 1, count, random), 470));
  }
  add("more_large_clouds_than_blocks", makeProblem(makeClouds(Layout::Sphere, 140, 12300, random), 6));
}

}  // namespace

std::vector<TestCase> FpsOp::edgeCases() const {
  std::vector<TestCase> cases{
      onALine("origin_is_a_point", {1, 0, 0.9F}, {0, 1}),
      onALine("no_cap_on_distance", {0, 300, 1000}, {0, 2}),
      onALine("duplicates_never_repeat", {1, 2, 2}, {0, 1, 2}),
      onALine("tie_goes_to_lowest_index", {0, -1, 1, 0.5F}, {0, 1, 2, 3}),
  };
  Random random(14);
  const auto add = [&](std::string name, Problem problem) {
    cases.push_back({std::move(name), std::move(problem), {}});
  };
  const auto spheres = [&](std::int64_t batch, std::int64_t count, float scale = 1) {
    return makeClouds(Layout::Sphere, batch, count, random, scale);
  };
  add("three_clouds", makeProblem(spheres(3, 257), 33, 5));
  add("one_of_each", makeProblem(spheres(1, 1), 1));
  add("all_of_33", makeProblem(spheres(2, 33), 33, 32, DType::Int32));
  add("duplicate_points", makeProblem(makeClouds(Layout::Duplicates, 2, 100, random), 90, 7));
  add("integer_lattice", makeProblem(makeClouds(Layout::Grid, 2, 700, random), 20));
  add("samples_1030", makeProblem(spheres(1, 1100), 1030));
  add("points_4099", makeProblem(cloudsWithFarEnd(2, 4099), 70, 1030));
  add("points_70001", makeProblem(cloudsWithFarEnd(1, 70001), 9));
  add("batch_67", makeProblem(spheres(67, 19), 4, 1, DType::Int32));
  add("large_coordinates", makeProblem(spheres(2, 100, 1e12F), 12));
  add("small_coordinates", makeProblem(spheres(2, 100, 1e-5F), 12));
  Array distant = spheres(1, 700);
  for (float& value : std::span(distant.data<float>(), distant.size())) value += 1000;
  add("far_from_the_origin", makeProblem(distant, 40));
  add("lengths", withLengths(makeProblem(spheres(7, 100), 50, 5), {100, 3, 0, 51, 5, 50, 1}));
  return cases;
}

std::vector<LargeCase> FpsOp::largeCases() const {
  return LargeCases()
      .longestAxis("points", [](std::int64_t count) { return makeProblem(cloudsWithFarEnd(1, count), 6); })
      .manyItems([] { return makeProblem(cloudsWithFarEnd(3, 9), 3); })
      .manyBytes("points", [] { return makeProblem(cloudsWithFarEnd(3, 70001), 3); })
      .list();
}

std::vector<TestCase> FpsOp::stressCases() const {
  std::vector<TestCase> cases;
  Random random(2);
  const auto add = [&](std::string name, Problem problem) {
    cases.push_back({std::move(name), std::move(problem), {}});
  };
  // Round a warp, a leaf, a block, and the size from which the GPU samples in rounds.
  for (const std::int64_t count :
       {1, 2, 31, 32, 33, 64, 65, 256, 257, 513, 1023, 1024, 1025, 2049, 4097, 8192, 8193}) {
    add(fmt::format("size_{}", count), makeProblem(makeClouds(Layout::Sphere, 2, count, random),
                                                   std::min<std::int64_t>(count, 300), count / 2));
  }
  for (std::size_t layout = 0; layout < kLayoutNames.size(); ++layout) {
    for (const std::int64_t count : {700, 9001}) {
      add(fmt::format("{}_{}", kLayoutNames.at(layout), count),
          makeProblem(makeClouds(static_cast<Layout>(layout), 1, count, random), 700));
    }
  }
  for (const std::int64_t count : {1000, 3000, 8000, 9000}) {
    add(fmt::format("few_of_{}", count), makeProblem(makeClouds(Layout::Sphere, 1, count, random), 16));
  }
  add("few_duplicates", makeProblem(makeClouds(Layout::Repeated, 1, 300, random), 40, 33));
  add("every_point_of_few", makeProblem(makeClouds(Layout::Duplicates, 2, 1000, random), 1000, 7));
  add("one_sample", makeProblem(makeClouds(Layout::Sphere, 1, 20000, random), 1, 19999));
  add("every_point", makeProblem(makeClouds(Layout::Clusters, 1, 8300, random), 8300));
  add("int32", makeProblem(makeClouds(Layout::Clusters, 2, 10000, random), 100, 3, DType::Int32));
  add("distances_overflow", makeProblem(makeClouds(Layout::Sphere, 1, 9000, random, 1e20F), 200));
  add("distances_underflow", makeProblem(makeClouds(Layout::Sphere, 1, 9000, random, 1e-22F), 200));
  add("unequal_large", withLengths(makeProblem(makeClouds(Layout::Clusters, 5, 10000, random), 200, 5),
                                   {10000, 1, 0, 150, 8191}));
  add("more_clouds_than_blocks", makeProblem(makeClouds(Layout::Sphere, 300, 8200, random), 6));
  add("six_million", makeProblem(makeClouds(Layout::Clusters, 1, 6'000'000, random), 12));
  addCasesForRounds(cases);
  return cases;
}

Problem FpsOp::randomCase(std::uint64_t seed) const {
  Random random(seed);
  const Layout layout = anyLayout(random);
  const auto batch = random.integer(1, 3);
  const auto count = seed % 2 == 0 ? random.integer(1, 8000) : random.integer(8000, 40000);
  const auto samples = random.integer(1, std::min<std::int64_t>(count, 600));
  const Array clouds = makeClouds(layout, batch, count, random, std::pow(10.0F, random.uniform(-6, 6)));
  Problem problem = makeProblem(clouds, samples, random.integer(0, count - 1));
  if (seed % 3 == 0) problem.inputs[1] = anyLengths(batch, count, random);
  return problem;
}

}  // namespace ks::fps
