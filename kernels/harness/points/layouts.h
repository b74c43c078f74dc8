// Seeded clouds of the kinds that break kernels, and searches in them, for the edge cases.
#pragma once

#include <array>

#include "kernels/core/op.h"
#include "kernels/core/random.h"
#include "kernels/harness/points/arrays.h"

namespace ks {

enum class Layout : std::uint8_t { Sphere, Clusters, Grid, Line, Repeated, Duplicates, Outlier };
inline constexpr std::array kLayoutNames{"sphere",   "clusters",   "grid",   "line",
                                         "repeated", "duplicates", "outlier"};

Layout anyLayout(Random& random);
Array makeClouds(Layout layout, std::int64_t batch, std::int64_t count, Random& random, float scale = 1);
/// Points fill the cube from -1 to 1, but for each cloud's last 64, which lie far from it. Those are what a
/// kernel must find.
Array cloudsWithFarEnd(std::int64_t batch, std::int64_t count);
/// One cloud, on the x axis.
Array alongX(const std::vector<float>& xs);
Array lengthsOf(const std::vector<std::int64_t>& lengths);
Array anyLengths(std::int64_t batch, std::int64_t count, Random& random);

struct SearchCase {
  std::string name;
  std::vector<Array> inputs;  ///< points, queries, lengths and query_lengths
  std::int64_t neighbours;
  double radius = 0;  ///< one that some balls fill and, on a grid, some points lie exactly on
  DType indexType = DType::Int64;
};

std::vector<SearchCase> edgeSearches();
/// Those whose names begin with "few_" reach every kernel with little work, on a GPU with two SMs.
std::vector<SearchCase> stressSearches();
SearchCase randomSearch(std::uint64_t seed);
std::vector<LargeCase> largeSearches(const std::function<Problem(const SearchCase&)>& problemOf);

}  // namespace ks
