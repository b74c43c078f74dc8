#include "kernels/ops/chamfer/cases.h"

#include <fmt/format.h>

#include <cmath>

#include "kernels/harness/large_cases.h"

namespace ks::chamfer {
namespace {

struct PairSizes {
  std::int64_t batch, points, targets;
};

Problem pairOf(Layout layout, PairSizes sizes, Random& random, float scale = 1,
               DType indexType = DType::Int64) {
  const Array points = makeClouds(layout, sizes.batch, sizes.points, random, scale);
  return makeProblem({points, makeClouds(layout, sizes.batch, sizes.targets, random, scale), {}, {}},
                     indexType);
}

// Each cloud's last points are nearest to the other's last points, so the largest indices are in the answer.
Problem pairWithFarEnds(PairSizes sizes) {
  return makeProblem(
      {cloudsWithFarEnd(sizes.batch, sizes.points), cloudsWithFarEnd(sizes.batch, sizes.targets), {}, {}});
}

void shift(Array& clouds, float offset) {
  for (float& value : std::span(clouds.data<float>(), clouds.size())) value += offset;
}

class PairList {
 public:
  /// Returns the case's inputs, which may be changed until the next call.
  std::vector<Array>& add(std::string name, Layout layout, PairSizes sizes, float scale = 1,
                          DType indexType = DType::Int64) {
    cases.push_back({std::move(name), pairOf(layout, sizes, random_, scale, indexType), {}});
    return cases.back().problem.inputs;
  }

  std::vector<TestCase> cases;

 private:
  Random random_{21};
};

}  // namespace

Problem makeProblem(const std::vector<Array>& inputs, DType indexType) {
  const Shape points{inputs[0].dim(0), inputs[0].dim(1)};
  const Shape targets{inputs[1].dim(0), inputs[1].dim(1)};
  return {.params = {{"index_type", std::string(info(indexType).name)}},
          .inputs = inputs,
          .outputs = {{DType::Float32, points},
                      {DType::Float32, targets},
                      {indexType, points},
                      {indexType, targets}},
          .context = {}};
}

std::vector<TestCase> edgePairs() {
  PairList list;
  list.add("three_clouds", Layout::Sphere, {3, 257, 133});
  list.add("one_of_each", Layout::Sphere, {1, 1, 1});
  list.add("more_targets_than_points", Layout::Clusters, {2, 37, 4099}, 1, DType::Int32);
  list.add("batch_67", Layout::Sphere, {67, 19, 3}, 1, DType::Int32);
  list.add("duplicate_points", Layout::Duplicates, {2, 300, 530});
  shift(list.add("ties_on_a_lattice", Layout::Grid, {1, 900, 700})[1], 0.5F);
  list.add("large_coordinates", Layout::Sphere, {2, 100, 90}, 1e6F);
  list.add("small_coordinates", Layout::Sphere, {2, 100, 90}, 1e-5F);
  for (Array& clouds : std::span(list.add("far_from_the_origin", Layout::Sphere, {1, 700, 330})).first(2))
    shift(clouds, 1000);
  const Array lengths = lengthsOf({200, 1, 0, 2, 0, 167});
  const Array targetLengths = lengthsOf({70, 70, 5, 0, 0, 1});
  list.add("lengths", Layout::Sphere, {6, 200, 70})[2] = lengths;
  list.add("target_lengths", Layout::Sphere, {6, 200, 70})[3] = targetLengths;
  auto& both = list.add("both_lengths", Layout::Sphere, {6, 200, 70});
  both[2] = lengths;
  both[3] = targetLengths;
  list.cases.push_back({"points_70001", pairWithFarEnds({1, 70001, 5}), {}});
  return list.cases;
}

std::vector<TestCase> stressPairs() {
  PairList list;
  // Round a run, a warp's share of the targets, and the two sides of a tile.
  for (const std::int64_t count : {7, 8, 9, 127, 128, 129, 255, 256, 257, 511, 512, 513}) {
    list.add(fmt::format("points_{}", count), Layout::Sphere, {2, count, 75});
    list.add(fmt::format("targets_{}", count), Layout::Duplicates, {2, 75, count});
  }
  for (std::size_t layout = 0; layout < kLayoutNames.size(); ++layout)
    list.add(kLayoutNames.at(layout), static_cast<Layout>(layout), {1, 1100, 1300});
  list.add("distances_underflow", Layout::Sphere, {1, 300, 600}, 1e-22F);
  list.add("distances_overflow", Layout::Sphere, {1, 300, 600}, 1e21F);
  auto& unequal = list.add("unequal", Layout::Clusters, {4, 600, 1100});
  unequal[2] = lengthsOf({600, 256, 257, 3});
  unequal[3] = lengthsOf({512, 1100, 129, 513});
  // A GPU with two SMs searches this one through the index.
  list.add("past_the_scan", Layout::Clusters, {1, 10500, 10300})[2] = lengthsOf({10401});
  list.add("few_tiles", Layout::Sphere, {2, 500, 1000});
  list.add("few_tiny_clouds", Layout::Sphere, {67, 5, 3})[3] = lengthsOf(std::vector<std::int64_t>(67, 2));
  return list.cases;
}

Problem randomPair(std::uint64_t seed) {
  Random random(seed);
  const Layout layout = seed == 1 ? Layout::Sphere : anyLayout(random);
  const PairSizes sizes{random.integer(1, 3), random.integer(3, 1500), random.integer(1, 1200)};
  const float scale = std::pow(10.0F, random.uniform(-6, 6));
  Problem problem = pairOf(layout, sizes, random, scale, seed % 5 == 0 ? DType::Int32 : DType::Int64);
  if (seed % 3 == 0) {
    problem.inputs[2] = anyLengths(sizes.batch, sizes.points, random);
    problem.inputs[3] = anyLengths(sizes.batch, sizes.targets, random);
  }
  return problem;
}

std::vector<LargeCase> largePairs(const std::function<Problem(const Problem&)>& convert) {
  const auto of = [convert](PairSizes sizes) { return convert(pairWithFarEnds(sizes)); };
  auto cases = LargeCases()
                   .longestAxis("points", [=](std::int64_t count) { return of({1, count, 3}); })
                   .longAxis("targets", [=](std::int64_t count) { return of({1, 3, count}); })
                   .manyItems([=] { return of({3, 9, 5}); })
                   .manyBytes("points", [=] { return of({3, 20011, 3}); })
                   .list();
  cases.push_back({"two_large_clouds", [=] { return of({1, 30011, 29989}); }});
  return cases;
}

}  // namespace ks::chamfer
