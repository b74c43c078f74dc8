// The standard workloads, and the cases for the shared test suite.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>

#include "kernels/api/error.h"
#include "kernels/api/random.h"
#include "kernels/ops/fps/op.h"

namespace ks::fps {
namespace {

enum class Layout : std::uint8_t { Sphere, Clusters, Grid, Line, Repeated, Duplicates, Outlier };
constexpr std::array kLayoutNames{"sphere", "clusters", "grid", "line", "repeated", "duplicates", "outlier"};

Point onSphere(Random& random) {
  const Point p{random.normal(), random.normal(), random.normal()};
  const float length = std::sqrt(squaredDistance(p, Point{}));
  return {p.x / length, p.y / length, p.z / length};
}

Point pointOf(Layout layout, std::int64_t index, Random& random) {
  const auto number = [](std::int64_t value) { return static_cast<float>(value); };
  switch (layout) {
    case Layout::Clusters: {
      const float centre = number(random.integer(0, 4));
      const float spread = std::pow(4.0F, -centre);
      return {centre * 3 + spread * random.normal(), spread * random.normal(),
              0.1F * spread * random.normal()};
    }
    case Layout::Grid:
      return {number(index % 23), number(index / 23 % 19), number(index / 23 / 19)};
    case Layout::Line:
      return {number(index), 0, 0};
    case Layout::Repeated:
      return {1, 2, 3};
    case Layout::Duplicates:
      return {number(random.integer(0, 4)), number(random.integer(0, 4)), number(random.integer(0, 2))};
    case Layout::Outlier:
      return index == 7 ? Point{1e7F, 0, 0} : onSphere(random);
    case Layout::Sphere:
      break;
  }
  return onSphere(random);
}

std::vector<Point> makePoints(Layout layout, std::int64_t count, Random& random, float scale = 1) {
  std::vector<Point> points(count);
  for (std::int64_t i = 0; i < count; ++i) {
    const Point p = pointOf(layout, i, random);
    points[i] = {p.x * scale, p.y * scale, p.z * scale};
  }
  return points;
}

// Without replacement, as far as the sweep's size allows.
std::vector<Point> subsamples(std::span<const Point> sweep, int batch, int count) {
  Random random(1);
  std::vector<Point> pool(sweep.begin(), sweep.end());
  std::vector<Point> points;
  for (int cloud = 0; cloud < batch; ++cloud) {
    for (int i = 0; i < count; ++i) {
      const auto place = i % std::ssize(pool);
      std::swap(pool[place], pool[random.integer(place, std::ssize(pool) - 1)]);
      points.push_back(pool[place]);
    }
  }
  return points;
}

std::vector<Point> copiesAlongX(std::span<const Point> sweep, std::size_t count) {
  std::vector<Point> points(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t copy = i / sweep.size();
    points[i] = sweep[i % sweep.size()];
    points[i].x += 10 * static_cast<float>(copy);
  }
  return points;
}

TestCase alongX(std::string name, const std::vector<float>& xs, const std::vector<std::int64_t>& answer) {
  std::vector<Point> points;
  points.reserve(xs.size());
  for (const float x : xs) points.push_back({x, 0, 0});
  return {std::move(name),
          makeProblem(points, 1, std::ssize(answer)),
          {Array::of({1, std::ssize(answer)}, answer)}};
}

Problem withLengths(Problem problem, const std::vector<std::int64_t>& lengths) {
  problem.inputs[1] = Array::of({std::ssize(lengths)}, lengths);
  return problem;
}

}  // namespace

Problem FpsOp::workload(const std::string& name, const Arrays& sweep) const {
  if (name == "objects") {
    Random random(1);
    return makeProblem(makePoints(Layout::Sphere, 32L * 1024, random), 32, 512);
  }
  const auto points = asPoints(sweep.at("points"));
  if (name == "batch") return makeProblem(subsamples(points, 8, 16384), 8, 4096);
  if (name == "million") return makeProblem(copiesAlongX(points, 1'000'000), 1, 16384);
  const std::int64_t samples = name == "sweep4k" ? 4096 : 16384;
  return problem(sweep, resolve(sweep, spec.withDefaults({{"samples", samples}})));
}

std::vector<TestCase> FpsOp::awkwardCases() const {
  std::vector<TestCase> cases{
      alongX("origin_is_a_point", {1, 0, 0.9F}, {0, 1}),
      alongX("no_cap_on_distance", {0, 300, 1000}, {0, 2}),
      alongX("duplicates_never_repeat", {1, 2, 2}, {0, 1, 2}),
      alongX("tie_goes_to_lowest_index", {0, -1, 1, 0.5F}, {0, 1, 2, 3}),
  };
  Random random(2);
  const auto add = [&](std::string name, Problem problem) {
    cases.push_back({std::move(name), std::move(problem), {}});
  };
  // Round a warp, a leaf, a block, and the size from which the GPU samples in rounds.
  for (const std::int64_t count : {1, 2, 31, 32, 33, 64, 65, 257, 1023, 1024, 1025, 8192, 8193}) {
    add(fmt::format("size_{}", count), makeProblem(makePoints(Layout::Sphere, 2 * count, random), 2,
                                                   std::min<std::int64_t>(count, 300), count / 2));
  }
  for (std::size_t layout = 0; layout < kLayoutNames.size(); ++layout) {
    for (const std::int64_t count : {700, 9001}) {
      add(fmt::format("{}_{}", kLayoutNames.at(layout), count),
          makeProblem(makePoints(static_cast<Layout>(layout), count, random), 1, 700));
    }
  }
  for (const std::int64_t count : {1000, 3000, 9000}) {
    add(fmt::format("few_of_{}", count), makeProblem(makePoints(Layout::Sphere, count, random), 1, 16));
  }
  add("one_sample", makeProblem(makePoints(Layout::Sphere, 20000, random), 1, 1, 19999));
  add("every_point", makeProblem(makePoints(Layout::Clusters, 8300, random), 1, 8300));
  add("int32", makeProblem(makePoints(Layout::Clusters, 20000, random), 2, 100, 3, DType::Int32));
  add("distances_overflow", makeProblem(makePoints(Layout::Sphere, 9000, random, 1e20F), 1, 200));
  add("distances_underflow", makeProblem(makePoints(Layout::Sphere, 9000, random, 1e-22F), 1, 200));
  add("unequal_small",
      withLengths(makeProblem(makePoints(Layout::Sphere, 400, random), 4, 50, 5), {100, 3, 0, 51}));
  add("unequal_large", withLengths(makeProblem(makePoints(Layout::Clusters, 50000, random), 5, 200, 5),
                                   {10000, 1, 0, 150, 8191}));
  add("more_clouds_than_blocks", makeProblem(makePoints(Layout::Sphere, 300L * 8200, random), 300, 6));
  add("six_million", makeProblem(makePoints(Layout::Clusters, 6'000'000, random), 1, 12));
  return cases;
}

Problem FpsOp::randomCase(std::uint64_t seed) const {
  Random random(seed);
  const auto layout = static_cast<Layout>(random.integer(0, std::ssize(kLayoutNames) - 1));
  const auto batch = random.integer(1, 3);
  const auto count = seed % 2 == 0 ? random.integer(1, 3000) : random.integer(8000, 40000);
  const auto samples = random.integer(1, std::min<std::int64_t>(count, 600));
  const auto points = makePoints(layout, batch * count, random, std::pow(10.0F, random.uniform(-6, 6)));
  Problem problem = makeProblem(points, batch, samples, random.integer(0, count - 1));
  if (seed % 3 != 0) return problem;
  std::vector<std::int64_t> lengths(batch);
  for (auto& length : lengths) length = random.integer(0, count);
  return withLengths(std::move(problem), lengths);
}

}  // namespace ks::fps
