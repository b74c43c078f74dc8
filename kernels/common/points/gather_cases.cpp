#include "kernels/common/points/gather_cases.h"

#include <fmt/format.h>

#include "kernels/api/random.h"
#include "kernels/common/points/arrays.h"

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

}  // namespace

std::vector<GatherCase> awkwardGathers(std::int64_t width) {
  std::vector<GatherCase> cases;
  Random random(5);
  const auto add = [&](std::string name, Shape shape, std::int64_t count, std::int64_t channels) {
    if (width > 0) shape = {shape[0], shape[1] * shape[2], width};
    cases.push_back(makeGather(std::move(name), shape, count, channels, random));
  };
  for (const std::int64_t channels : {1, 2, 3, 4, 5, 31, 32, 67, 128, 1025, 2052, 8200}) {
    add(fmt::format("channels_{}", channels), {2, 7, 9}, 50, channels);
  }
  add("one_of_each", {1, 1, 1}, 1, 1);
  add("one_point", {2, 300, 17}, 1, 8);
  add("many_rows_of_3", {3, 6001, 33}, 5000, 3);
  add("many_rows_of_64", {2, 1001, 15}, 3000, 64);
  add("many_rows_of_67", {2, 1001, 15}, 3000, 67);
  add("many_clouds", {700, 2, 3}, 5, 4);
  add("few_wide", {2, 30, 9}, 40, 16);
  add("few_odd", {2, 30, 9}, 40, 19);
  add("few_full_tiles", {2, 100, 9}, 40, 35);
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
