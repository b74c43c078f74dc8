// The lookup's standard workloads and test cases.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/harness/large_cases.h"
#include "kernels/ops/corr_lookup/op.h"

namespace ks::corr_lookup {
namespace {

// The coordinates reach past both ends of the rows, and a quarter of them are whole numbers. The first two
// windows begin at their rows' first values, so that no problem has only zeros there.
Problem randomLookup(const Shape& shape, std::int64_t levels, std::int64_t radius, DType dtype,
                     Random& random) {
  const auto reach = static_cast<float>(radius + 2);
  std::vector<float> coordinates(shape[0] * shape[1] * shape[2]);
  for (float& x : coordinates) {
    x = random.uniform(-reach, static_cast<float>(shape[4]) + reach);
    if (random.integer(0, 3) == 0) x = std::round(x);
  }
  std::fill_n(coordinates.begin(), std::min<std::size_t>(coordinates.size(), 2), reach - 1.75F);
  return lookupProblem(normalArray(shape, random), Array::of({shape[0], shape[1], shape[2]}, coordinates),
                       levels, radius, dtype);
}

// Every row has the same length, and each pixel has one of these coordinates.
Problem lookupAt(const std::vector<float>& coordinates, std::int64_t disparities, Random& random) {
  const auto width = std::ssize(coordinates);
  return lookupProblem(normalArray({1, 1, width, 1, disparities}, random),
                       Array::of({1, 1, width}, coordinates), 4, 4, DType::Float32);
}

}  // namespace

Problem CorrLookupOp::workload(const std::string& name, const Arrays& /*sweep*/) const {
  const bool isGeometry = name == "igev";
  Shape shape{1, 96, 312, 1, 312};
  if (name == "sceneflow") shape = {4, 80, 180, 1, 180};
  if (isGeometry) shape = {1, 96, 312, 8, 48};
  Random random(1);
  Array coordinates(DType::Float32, {shape[0], shape[1], shape[2]});
  for (std::int64_t pixel = 0; pixel < coordinates.size(); ++pixel) {
    // The disparity rises toward the bottom of the image, as that of a road does.
    const auto y = static_cast<float>(pixel / shape[2] % shape[1]);
    const float disparity = 4 + 40 * y / static_cast<float>(shape[1]) + random.normal();
    coordinates.data<float>()[pixel] =
        isGeometry ? disparity : static_cast<float>(pixel % shape[2]) - disparity;
  }
  return lookupProblem(normalArray(shape, random), coordinates, isGeometry ? 2 : 4, 4,
                       precisionOfWorkload(name));
}

std::vector<TestCase> CorrLookupOp::edgeCases() const {
  // Level 1 is {2, 6} in the first row and {12, 4} in the second: the fifth value has no partner.
  const Array volume = Array::of<float>({1, 1, 2, 1, 5}, {1, 3, 4, 8, 64, 16, 8, 2, 6, 32});
  std::vector<TestCase> cases{
      {"two_pixels",
       lookupProblem(volume, Array::of<float>({1, 1, 2}, {0.5, 3}), 2, 1, DType::Float32),
       {Array::of<float>({1, 2, 1, 3, 1, 2}, {0.5, 2, 2, 6, 3.5, 32, 0.5, 8, 3, 2, 4.5, 0})}}};
  Random random(3);
  const auto add = [&](const char* name, const Shape& shape, std::int64_t levels, std::int64_t radius,
                       DType dtype = DType::Float32) {
    cases.push_back({name, randomLookup(shape, levels, radius, dtype, random), {}});
  };
  add("few_odd_sizes", {3, 3, 7, 2, 45}, 3, 2);
  add("few_whole_vectors", {1, 2, 21, 1, 104}, 4, 4);
  add("few_half", {2, 3, 6, 1, 56}, 4, 4, DType::Float16);
  add("few_bfloat16_odd", {1, 3, 13, 3, 27}, 2, 3, DType::BFloat16);
  add("one_of_everything", {1, 1, 1, 1, 1}, 1, 0);
  add("levels_with_no_cells", {1, 2, 9, 1, 3}, 4, 1);
  add("levels_8", {1, 1, 5, 1, 389}, 8, 1);
  add("radius_32", {1, 2, 5, 1, 150}, 2, 32);
  add("width_1031", {1, 1, 1031, 1, 6}, 2, 1);
  add("height_1031", {1, 1031, 1, 1, 5}, 1, 1);
  add("channels_67", {1, 2, 3, 67, 12}, 2, 1);
  add("disparities_2053", {1, 2, 3, 1, 2053}, 4, 4);
  add("batch_67", {67, 1, 3, 1, 9}, 2, 1);
  cases.push_back(
      {"at_the_ends_of_the_rows",
       lookupAt({-41, -40, -39.5, -5, -4.5, -1, -1e-6F, -0.0F, 42, 42.5, 43, 47, 71.5, 72}, 43, random),
       {}});
  cases.push_back(
      {"far_outside", lookupAt({-3e38F, -5e9F, -7e4F, 7.25, 65543, 0x1p31F, 3e38F}, 16, random), {}});
  return cases;
}

std::vector<TestCase> CorrLookupOp::stressCases() const {
  Random random(25);
  std::vector<TestCase> cases{
      {"coordinates_not_finite", lookupAt({NAN, 3.5, INFINITY, -INFINITY, 20}, 24, random), {}},
      {"largest_windows", randomLookup({1, 1, 5, 1, 9001}, 8, 32, DType::Float32, random), {}},
      {"largest_tiles", randomLookup({1, 2, 17, 1, 600}, 4, 19, DType::Float32, random), {}}};
  // Each number of levels and each dtype has its own kernels, and the rows' length decides their vectors.
  for (std::int64_t levels = 1; levels <= 5; ++levels) {
    for (const DType dtype : {DType::Float32, DType::Float16, DType::BFloat16}) {
      for (const std::int64_t disparities : {88, 92, 95}) {
        cases.push_back({fmt::format("{}_levels_{}_disparities_{}", info(dtype).name, levels, disparities),
                         randomLookup({2, 1, 19, 2, disparities}, levels, 4, dtype, random),
                         {}});
      }
    }
  }
  return cases;
}

std::vector<LargeCase> CorrLookupOp::largeCases() const {
  const auto of = [](const Shape& shape, std::int64_t levels) {
    Random random(26);
    return randomLookup(shape, levels, 1, DType::Float32, random);
  };
  return LargeCases()
      .longAxis("width", [=](std::int64_t width) { return of({1, 2, width, 1, 5}, 2); })
      .longAxis("height", [=](std::int64_t height) { return of({1, height, 2, 1, 5}, 2); })
      .longAxis("channels", [=](std::int64_t channels) { return of({1, 1, 3, channels, 5}, 2); })
      .longAxis("disparities", [=](std::int64_t length) { return of({1, 3, 11, 1, length}, 4); })
      .manyElements("volume", [=] { return of({1, 131, 419, 1, 311}, 4); })
      .manyItems([=] { return of({3, 2, 3, 1, 7}, 2); })
      .manyBytes("volume", [=] { return of({3, 13, 67, 1, 131}, 2); })
      .list();
}

Problem CorrLookupOp::randomCase(std::uint64_t seed) const {
  Random random(seed);
  const Shape shape{random.integer(1, 3), random.integer(1, 5), random.integer(6, 40), random.integer(1, 3),
                    random.integer(8, 120)};
  const auto levels = random.integer(1, 5);
  return randomLookup(shape, levels, random.integer(0, 6), precisionFor(seed), random);
}

}  // namespace ks::corr_lookup
