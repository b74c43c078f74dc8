#include "kernels/harness/points/gather_cases.h"

#include <fmt/format.h>

#include "kernels/core/random.h"
#include "kernels/harness/large_cases.h"
#include "kernels/harness/points/arrays.h"

namespace ks {
namespace {

GatherCase makeGather(std::string name, const Shape& shape, std::int64_t count, std::int64_t channels,
                      Random& random) {
  std::vector<std::int64_t> indices(shape[0] * shape[1] * shape[2]);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const auto kind = i < 3 ? 99 : random.integer(0, 99);
    indices[i] = random.integer(0, count - 1);
    if (kind < 40) indices[i] = indices[i - (kind < 20 ? 1 : 3)];
    if (kind >= 40 && kind < 45) indices[i] = -1;
    if (kind == 45) indices[i] = random.integer(0, 1) == 0 ? count : -7;
  }
  return {std::move(name),
          indexArray(shape, indices, random.integer(0, 1) == 0 ? DType::Int32 : DType::Int64), count,
          channels};
}

// Every index names one of the last points.
GatherCase gatherAtFarEnd(std::string name, const Shape& shape, std::int64_t count, std::int64_t channels) {
  Random random(17);
  std::vector<std::int64_t> indices(shape[0] * shape[1] * shape[2]);
  for (auto& index : indices) index = count - random.integer(1, std::min(count, kPastTheLimit));
  return {std::move(name), indexArray(shape, indices, DType::Int64), count, channels};
}

}  // namespace

std::vector<GatherCase> edgeGathers(std::int64_t width) {
  std::vector<GatherCase> cases;
  Random random(18);
  const auto add = [&](std::string name, Shape shape, std::int64_t count, std::int64_t channels) {
    if (width > 0) shape = {shape[0], shape[1] * shape[2], width};
    Array& indices = cases.emplace_back(makeGather(std::move(name), shape, count, channels, random)).indices;
    indices = indexArray(shape, asIndices(indices), cases.size() % 2 == 0 ? DType::Int32 : DType::Int64);
  };
  add("three_clouds", {3, 7, 9}, 50, 5);
  add("one_of_each", {1, 1, 1}, 1, 1);
  add("coordinates_only", {2, 33, 4}, 257, 3);
  add("channels_64", {2, 7, 9}, 50, 64);
  add("channels_69", {2, 7, 9}, 50, 69);
  add("channels_1031", {2, 3, 5}, 9, 1031);
  add("rows_4099", {2, 4099, 3}, 1030, 4);
  add("neighbours_1030", {1, 3, 1030}, 300, 6);
  add("all_on_one_point", {2, 300, 17}, 1, 8);
  add("batch_67", {67, 2, 3}, 5, 4);
  cases.push_back(gatherAtFarEnd("points_70001", {1, 9, 3}, 70001, 3));
  return cases;
}

std::vector<LargeCase> largeGathers(std::int64_t width,
                                    const std::function<Problem(const GatherCase&)>& problemOf) {
  const auto of = [=](std::int64_t batch, std::int64_t rows, std::int64_t count, std::int64_t channels) {
    return problemOf(gatherAtFarEnd("", {batch, rows, 3}, count, channels));
  };
  // Interpolation has a row of features for each three indices, and grouping one for each.
  const std::int64_t rowsPerCentre = width > 0 ? 1 : 3;
  return LargeCases()
      .longestAxis("points", [=](std::int64_t count) { return of(1, 33, count, 1); })
      .longAxis("rows", [=](std::int64_t rows) { return of(1, rows, 50, 4); })
      .longAxis("channels", [=](std::int64_t channels) { return of(1, 2, 5, channels); })
      .manyItems([=] { return of(3, 2, 5, 4); })
      .manyBytes("features", [=] { return of(3, 1001, 1001 * rowsPerCentre, 67); })
      .list();
}

std::vector<GatherCase> stressGathers(std::int64_t width) {
  std::vector<GatherCase> cases;
  Random random(5);
  const auto add = [&](std::string name, Shape shape, std::int64_t count, std::int64_t channels) {
    if (width > 0) shape = {shape[0], shape[1] * shape[2], width};
    cases.push_back(makeGather(std::move(name), shape, count, channels, random));
  };
  for (const std::int64_t channels : {1, 2, 3, 4, 5, 31, 32, 67, 128, 1025, 2052, 8200}) {
    add(fmt::format("channels_{}", channels), {2, 7, 9}, 50, channels);
  }
  add("many_rows_of_3", {3, 6001, 33}, 5000, 3);
  add("many_rows_of_64", {2, 1001, 15}, 3000, 64);
  add("many_rows_of_67", {2, 1001, 15}, 3000, 67);
  add("many_clouds", {700, 2, 3}, 5, 4);
  add("few_wide", {2, 30, 9}, 40, 16);
  add("few_odd", {2, 30, 9}, 40, 19);
  add("few_full_tiles", {2, 100, 9}, 40, 35);
  return cases;
}

std::vector<GatherCase> longPlaneGathers(std::int64_t width) {
  std::vector<GatherCase> cases;
  Random random(21);
  for (const std::int64_t count : {3072, 3073, 6144, 6145, 12288, 12289, 24576, 24577})
    cases.push_back(
        makeGather(fmt::format("points_{}", count), {2, 1401, width > 0 ? width : 5}, count, 7, random));
  return cases;
}

GatherCase randomGather(std::uint64_t seed, std::int64_t width) {
  Random random(seed);
  const Shape shape{random.integer(1, 3), random.integer(2, 400), width > 0 ? width : random.integer(1, 40)};
  const auto count = random.integer(1, 3000);
  return makeGather("", shape, count, seed % 2 == 0 ? 4 * random.integer(1, 32) : random.integer(2, 70),
                    random);
}

}  // namespace ks
