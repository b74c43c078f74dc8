// The standard workloads, and the edge cases.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "kernels/core/precision.h"
#include "kernels/harness/integer_values.h"
#include "kernels/harness/large_cases.h"
#include "kernels/ops/bev_pool/op.h"

namespace ks::bev_pool {
namespace {

constexpr double kDegree = std::numbers::pi / 180;
constexpr std::int64_t kGridSide = 360;
constexpr double kCellMetres = 0.3;
constexpr double kPixelsPerFeature = 8;

struct Camera {
  double yaw, focal;   ///< in degrees, and in the pixels of a 704 x 256 image
  double pitch, roll;  ///< in degrees, where the rig is tilted
};

constexpr std::array<Camera, 6> kRig{{{0, 608, 8, 2},
                                      {55, 608, 12, -3},
                                      {-55, 608, 10, 4},
                                      {110, 608, 15, -2},
                                      {-110, 608, 6, 3},
                                      {180, 388, 20, -5}}};

// No real camera is quite level. With this share of those angles, points and cells are as many as on
// nuScenes' rig.
constexpr double kLevelTilt = 0.05;

// Each camera is a metre out from the middle, and 1.5 m up. Points more than 10 m above or below are dropped.
std::int32_t cellSeenBy(const Camera& camera, double tilt, double u, double v, double depth) {
  const auto turn = [](double& a, double& b, double degrees) {
    const double turned = a * std::cos(degrees * kDegree) - b * std::sin(degrees * kDegree);
    b = a * std::sin(degrees * kDegree) + b * std::cos(degrees * kDegree);
    a = turned;
  };
  double ahead = depth;
  double left = (352 - u) / camera.focal * depth;
  double up = (60 - v) / camera.focal * depth;
  turn(left, up, tilt * camera.roll);
  turn(up, ahead, tilt * camera.pitch);
  ahead += 1;
  turn(ahead, left, camera.yaw);
  const auto indexOf = [](double metres) {
    return std::llround(std::floor(metres / kCellMetres)) + kGridSide / 2;
  };
  const auto x = indexOf(-left);
  const auto y = indexOf(ahead);
  const bool inside = x >= 0 && y >= 0 && x < kGridSide && y < kGridSide && std::abs(up + 1.5) < 10;
  return inside ? static_cast<std::int32_t>(y * kGridSide + x) : -1;
}

// Each pixel's depths add up to about one.
Problem withRandomFeatures(const Array& cells, const std::array<std::int64_t, 3>& grid, DType dtype,
                           Random& random) {
  Array depth = normalArray(cells.shape(), random);
  for (float& share : std::span(depth.data<float>(), depth.size()))
    share = std::exp(share - 0.5F) / static_cast<float>(cells.dim(2));
  const Array features =
      normalArray({cells.dim(0), cells.dim(1), cells.dim(3), cells.dim(4), grid[2]}, random);
  return problemOf({depth, features, cells}, grid[0], grid[1], dtype);
}

// Two points in three keep the cell of the one above. Some of the rest are just outside, on either side.
Problem randomProblem(const Shape& shape, const std::array<std::int64_t, 3>& grid, DType dtype,
                      Random& random) {
  Array cells(DType::Int32, shape);
  auto* cell = cells.data<std::int32_t>();
  const auto count = grid[0] * grid[1];
  for (std::int64_t i = 0; i < cells.size(); ++i) {
    const bool keeps = i >= shape[4] && random.integer(0, 2) > 0;
    cell[i] = keeps ? cell[i - shape[4]]
                    : static_cast<std::int32_t>(random.integer(-count / 8, count - 1 + count / 8));
  }
  return withRandomFeatures(cells, grid, dtype, random);
}

// In 16 bits the features have both signs, so that the sums stay small enough for one term to show.
Problem inIntegers(const Problem& problem) {
  Problem exact{problem.params, problem.inputs, problem.outputs, {}};
  exact.inputs[0] = smallIntegersLike(problem.inputs[0], 1);
  exact.inputs[1] = smallIntegersLike(problem.inputs[1], 2, problem.inputs[1].dtype() != DType::Float32);
  return exact;
}

// Two pixels of two depths, on a grid of one row of three cells.
TestCase ofTwoPixels(std::string name, const std::vector<std::int32_t>& cells,
                     const std::vector<float>& pooled) {
  const Shape points{1, 1, 2, 1, 2};
  return {std::move(name),
          problemOf({Array::of<float>(points, {0.25, 0.5, 0.75, 2}),
                     Array::of<float>({1, 1, 1, 2, 2}, {4, 8, 1, -1}), Array::of(points, cells)},
                    1, 3, DType::Float32),
          {Array::of({1, 1, 3, 2}, pooled)}};
}

}  // namespace

Problem BevPoolOp::workload(const std::string& name, const Arrays& /*sweep*/) const {
  Array cells(DType::Int32, {1, std::ssize(kRig), 118, 32, 88});
  auto* cell = cells.data<std::int32_t>();
  const auto centreOf = [](std::int64_t index) {
    return (static_cast<double>(index) + 0.5) * kPixelsPerFeature;
  };
  for (const Camera& camera : kRig) {
    for (std::int64_t d = 0; d < cells.dim(2); ++d) {
      for (std::int64_t pixel = 0; pixel < cells.dim(3) * cells.dim(4); ++pixel)
        *cell++ =
            cellSeenBy(camera, name.starts_with("tilted") ? 1 : kLevelTilt, centreOf(pixel % cells.dim(4)),
                       centreOf(pixel / cells.dim(4)), 1 + 0.5 * static_cast<double>(d));
    }
  }
  Random random(1);
  return withRandomFeatures(cells, {kGridSide, kGridSide, 80}, precisionOfWorkload(name), random);
}

std::vector<TestCase> BevPoolOp::edgeCases() const {
  using Limits = std::numeric_limits<std::int32_t>;
  std::vector<TestCase> cases{
      ofTwoPixels("two_pixels", {2, 2, 0, -1}, {3, 6, 0, 0, 1.5, 1.5}),
      ofTwoPixels("an_empty_grid", {-1, 3, Limits::min(), Limits::max()}, {0, 0, 0, 0, 0, 0})};
  cases.push_back(ofTwoPixels("just_outside_the_near_edge", {2, 2, 0, -1}, {3, 6, 0, 0, 1.5, 1.5}));
  cases.back().problem.inputs[kPlaces] =
      Array::of<float>({1, 1, 2, 1, 2, 2}, {2.5, 0.5, 2, 0, 0.5, 0.5, -0.5, 0.5});
  Random random(2);
  const auto add = [&](const char* name, const Shape& shape, const std::array<std::int64_t, 3>& grid,
                       DType dtype = DType::Float32) {
    cases.push_back({name, randomProblem(shape, grid, dtype, random), {}});
  };
  add("few_vectors", {2, 2, 18, 5, 9}, {7, 11, 80});
  add("few_odd_sizes", {1, 3, 5, 37, 3}, {13, 4, 7});
  add("few_half_mostly_empty", {1, 1, 3, 4, 5}, {31, 17, 12}, DType::Float16);
  add("few_bfloat16", {2, 1, 17, 9, 10}, {5, 5, 6}, DType::BFloat16);
  add("one_of_everything", {1, 1, 1, 1, 1}, {1, 1, 1});
  add("one_cell", {1, 2, 40, 33, 17}, {1, 1, 8});
  add("many_channels", {1, 1, 7, 3, 5}, {4, 6, 1028});
  add("many_odd_channels", {1, 1, 7, 3, 5}, {4, 6, 301});
  add("three_items", {3, 7, 5, 3, 11}, {9, 4, 5});
  add("depths_261", {1, 2, 261, 2, 3}, {9, 9, 4});
  add("width_1031", {1, 1, 3, 2, 1031}, {9, 9, 3});
  add("cells_90300", {2, 1, 9, 7, 30}, {300, 301, 2});
  add("batch_67", {67, 1, 2, 2, 3}, {2, 3, 4});
  cases.push_back(
      {"exact_sums", inIntegers(randomProblem({2, 3, 41, 33, 17}, {1, 2, 5}, DType::Float32, random)), {}});
  return cases;
}

std::optional<Problem> BevPoolOp::withExactSums(const Problem& problem) const { return inIntegers(problem); }

std::vector<LargeCase> BevPoolOp::largeCases() const {
  const auto of = [](const Shape& shape, const std::array<std::int64_t, 3>& grid) {
    Random random(25);
    return inIntegers(randomProblem(shape, grid, DType::Float32, random));
  };
  return LargeCases()
      .longAxis("width", [=](std::int64_t width) { return of({1, 1, 2, 2, width}, {3, 5, 2}); })
      .longAxis("height", [=](std::int64_t height) { return of({1, 1, 2, height, 2}, {3, 5, 2}); })
      .manyElements("depth", [=] { return of({1, 2, 131, 257, 251}, {3, 5, 1}); })
      .manyElements("pooled", [=] { return of({1, 1, 9, 67, 131}, {4129, 4127, 1}); })
      .manyItems([=] { return of({3, 1, 2, 2, 3}, {2, 3, 4}); })
      .manyBytes("depth", [=] { return of({3, 1, 67, 33, 35}, {33, 35, 1}); })
      .manyBytes("features", [=] { return of({3, 1, 1, 33, 35}, {33, 35, 67}); })
      .list();
}

std::vector<TestCase> BevPoolOp::stressCases() const {
  std::vector<TestCase> cases;
  const Shape column{1, 1, 200, 100, 1};
  cases.push_back(
      {"equal_terms",
       problemOf({Array::of(column, std::vector<float>(20'000, 0.1F)),
                  Array::of({1, 1, 100, 1, 1}, std::vector<float>(100, 1)), Array(DType::Int32, column)},
                 1, 1, DType::Float32),
       {}});
  // Grids whose float32 sums would outweigh the inputs, with cells of no run, of one and of several.
  Random random(3);
  const auto add = [&](const char* name, const Shape& shape, const std::array<std::int64_t, 3>& grid,
                       DType dtype) {
    cases.push_back({name, randomProblem(shape, grid, dtype, random), {}});
  };
  add("few_half_large_grid", {2, 1, 3, 37, 5}, {30, 21, 16}, DType::Float16);
  add("bfloat16_large_grid", {1, 2, 9, 70, 11}, {61, 67, 24}, DType::BFloat16);
  add("half_large_grid_many_channels", {3, 1, 10, 8, 9}, {23, 19, 264}, DType::Float16);
  // On tensor cores, this feature would meet the zeros of the runs that it has no part in.
  for (const auto& [name, side] : {std::pair("half_not_finite", 7), {"half_large_grid_not_finite", 40}}) {
    add(name, {1, 1, 4, 30, 3}, {side, side, 24}, DType::Float16);
    Array features = widened(cases.back().problem.inputs[1]);
    features.data<float>()[1000] = INFINITY;
    cases.back().problem.inputs[1] = narrowed(features, DType::Float16);
  }
  return cases;
}

Problem BevPoolOp::randomCase(std::uint64_t seed) const {
  Random random(seed);
  const Shape shape{random.integer(1, 3), random.integer(1, 4), random.integer(5, 35), random.integer(5, 40),
                    random.integer(4, 20)};
  return randomProblem(
      shape, {random.integer(1, 9), random.integer(2, 9), random.integer(2, 26) * (seed % 2 == 0 ? 4 : 1)},
      precisionFor(seed), random);
}

}  // namespace ks::bev_pool
