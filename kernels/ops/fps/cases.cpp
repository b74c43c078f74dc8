// The cases for the shared test suite.
#include <fmt/format.h>

#include <cmath>

#include "kernels/common/points/layouts.h"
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

}  // namespace

std::vector<TestCase> FpsOp::awkwardCases() const {
  std::vector<TestCase> cases{
      onALine("origin_is_a_point", {1, 0, 0.9F}, {0, 1}),
      onALine("no_cap_on_distance", {0, 300, 1000}, {0, 2}),
      onALine("duplicates_never_repeat", {1, 2, 2}, {0, 1, 2}),
      onALine("tie_goes_to_lowest_index", {0, -1, 1, 0.5F}, {0, 1, 2, 3}),
  };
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
  add("unequal_small",
      withLengths(makeProblem(makeClouds(Layout::Sphere, 4, 100, random), 50, 5), {100, 3, 0, 51}));
  add("unequal_large", withLengths(makeProblem(makeClouds(Layout::Clusters, 5, 10000, random), 200, 5),
                                   {10000, 1, 0, 150, 8191}));
  add("more_clouds_than_blocks", makeProblem(makeClouds(Layout::Sphere, 300, 8200, random), 6));
  add("six_million", makeProblem(makeClouds(Layout::Clusters, 1, 6'000'000, random), 12));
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
