#include "kernels/harness/points/layouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/harness/large_cases.h"
#include "kernels/harness/points/scenes.h"

namespace ks {
namespace {

constexpr std::int64_t kFarPoints = 64;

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

struct Sizes {
  std::int64_t batch, count, queries, neighbours;
};

// Half of the queries are points of the cloud, and half lie between two of them.
SearchCase searchIn(std::string name, const Array& clouds, Sizes sizes, Random& random, float scale = 1) {
  const auto points = asPoints(clouds);
  std::vector<Point> queries;
  for (std::int64_t row = 0; row < sizes.batch * sizes.queries; ++row) {
    const auto cloud = points.subspan(row / sizes.queries * sizes.count, sizes.count);
    const Point a = cloud[random.integer(0, sizes.count - 1)];
    const Point b = row % 2 == 0 ? a : cloud[random.integer(0, sizes.count - 1)];
    queries.push_back({a.x + (b.x - a.x) / 8, a.y + (b.y - a.y) / 8, a.z + (b.z - a.z) / 8});
  }
  std::vector<double> distances;
  for (const Point& p : firstCloud(clouds)) {
    distances.push_back(std::hypot<double>(p.x - queries[0].x, p.y - queries[0].y, p.z - queries[0].z));
  }
  const auto edge = distances.begin() + std::min(sizes.neighbours, sizes.count - 1);
  std::ranges::nth_element(distances, edge);
  return {std::move(name),
          {clouds, asClouds(queries, sizes.batch), {}, {}},
          sizes.neighbours,
          *edge > 0 ? *edge : scale};
}

SearchCase makeSearch(std::string name, Layout layout, Sizes sizes, Random& random, float scale = 1) {
  return searchIn(std::move(name), makeClouds(layout, sizes.batch, sizes.count, random, scale), sizes, random,
                  scale);
}

// The queries are points of the far end, the last one first.
SearchCase searchAtFarEnd(std::string name, Sizes sizes) {
  const Array clouds = cloudsWithFarEnd(sizes.batch, sizes.count);
  const auto points = asPoints(clouds);
  std::vector<Point> queries;
  queries.reserve(sizes.batch * sizes.queries);
  for (std::int64_t row = 0; row < sizes.batch * sizes.queries; ++row) {
    const auto back = row % sizes.queries % std::min(kFarPoints, sizes.count);
    queries.push_back(points[((row / sizes.queries + 1) * sizes.count) - 1 - back]);
  }
  return {std::move(name), {clouds, asClouds(queries, sizes.batch), {}, {}}, sizes.neighbours, 2.5};
}

// Far from the origin, |p|^2 + |q|^2 - 2pq cancels.
void moveAway(SearchCase& search) {
  for (Array& coordinates : std::span(search.inputs).first(2)) {
    for (float& value : std::span(coordinates.data<float>(), coordinates.size())) value += 1000;
  }
}

}  // namespace

Array cloudsWithFarEnd(std::int64_t batch, std::int64_t count) {
  Random random(12);
  std::vector<Point> points(batch * count);
  for (std::int64_t i = 0; i < std::ssize(points); ++i) {
    const Point p{random.uniform(-1, 1), random.uniform(-1, 1), random.uniform(-1, 1)};
    points[i] = i % count < count - kFarPoints ? p : Point{20 + (4 * p.x), 4 * p.y, 4 * p.z};
  }
  return asClouds(points, batch);
}

Layout anyLayout(Random& random) {
  return static_cast<Layout>(random.integer(0, std::ssize(kLayoutNames) - 1));
}

Array makeClouds(Layout layout, std::int64_t batch, std::int64_t count, Random& random, float scale) {
  std::vector<Point> points(batch * count);
  for (std::int64_t i = 0; i < std::ssize(points); ++i) {
    const Point p = pointOf(layout, i, random);
    points[i] = {p.x * scale, p.y * scale, p.z * scale};
  }
  return asClouds(points, batch);
}

Array alongX(const std::vector<float>& xs) {
  std::vector<Point> points;
  points.reserve(xs.size());
  for (const float x : xs) points.push_back({x, 0, 0});
  return asClouds(points, 1);
}

Array lengthsOf(const std::vector<std::int64_t>& lengths) {
  return Array::of({std::ssize(lengths)}, lengths);
}

Array anyLengths(std::int64_t batch, std::int64_t count, Random& random) {
  std::vector<std::int64_t> lengths(batch);
  for (auto& length : lengths) length = random.integer(0, count);
  return lengthsOf(lengths);
}

std::vector<SearchCase> edgeSearches() {
  std::vector<SearchCase> cases;
  Random random(13);
  const auto add = [&](std::string name, Layout layout, Sizes sizes, float scale = 1) -> SearchCase& {
    return cases.emplace_back(makeSearch(std::move(name), layout, sizes, random, scale));
  };
  add("three_clouds", Layout::Sphere, {3, 257, 33, 7});
  add("one_of_each", Layout::Sphere, {1, 1, 1, 1});
  add("every_point_is_near", Layout::Sphere, {2, 33, 5, 33}).radius = 3;
  add("empty_balls", Layout::Clusters, {2, 130, 37, 6}).radius = 0.01;
  add("integer_lattice", Layout::Grid, {2, 1500, 21, 40}).radius = 2;
  add("duplicate_points", Layout::Duplicates, {2, 300, 19, 16}).radius = 1;
  add("neighbours_1", Layout::Clusters, {2, 1025, 9, 1});
  add("neighbours_65", Layout::Sphere, {2, 4099, 9, 65});
  add("neighbours_1030", Layout::Sphere, {1, 1300, 3, 1030});
  add("queries_4099", Layout::Sphere, {2, 37, 4099, 3}).indexType = DType::Int32;
  add("batch_67", Layout::Sphere, {67, 19, 3, 4}).indexType = DType::Int32;
  add("large_coordinates", Layout::Sphere, {2, 100, 9, 8}, 1e6F);
  add("small_coordinates", Layout::Sphere, {2, 100, 9, 8}, 1e-5F);
  moveAway(add("far_from_the_origin", Layout::Sphere, {1, 700, 33, 8}));
  const Array lengths = lengthsOf({200, 1, 0, 2, 15, 167, 16, 3});
  const Array queryLengths = lengthsOf({21, 21, 5, 20, 0, 2, 1, 21});
  add("lengths", Layout::Sphere, {8, 200, 21, 16}).inputs[2] = lengths;
  add("query_lengths", Layout::Sphere, {8, 200, 21, 16}).inputs[3] = queryLengths;
  SearchCase& both = add("both_lengths", Layout::Sphere, {8, 200, 21, 16});
  both.inputs[2] = lengths;
  both.inputs[3] = queryLengths;
  cases.push_back(searchAtFarEnd("points_70001", {1, 70001, 5, 8}));
  return cases;
}

std::vector<LargeCase> largeSearches(const std::function<Problem(const SearchCase&)>& problemOf) {
  const auto of = [problemOf](Sizes sizes) { return problemOf(searchAtFarEnd("", sizes)); };
  return LargeCases()
      .longestAxis("points", [=](std::int64_t count) { return of({1, count, 3, 8}); })
      .longAxis("queries", [=](std::int64_t queries) { return of({1, 37, queries, 3}); })
      .manyItems([=] { return of({3, 9, 2, 3}); })
      .manyBytes("points", [=] { return of({3, 70001, 1, 3}); })
      .manyBytes("outputs", [=] { return of({3, 9, 20011, 9}); })
      .list();
}

std::vector<SearchCase> stressSearches() {
  std::vector<SearchCase> cases;
  Random random(4);
  const auto add = [&](std::string name, Layout layout, Sizes sizes, float scale = 1) -> SearchCase& {
    return cases.emplace_back(makeSearch(std::move(name), layout, sizes, random, scale));
  };
  // Round a warp, a leaf, a group, shared memory and a region.
  for (const std::int64_t count : {1, 2, 3, 31, 32, 33, 64, 65, 1023, 1024, 1025, 2049, 3072, 3073, 32769}) {
    add(fmt::format("size_{}", count), Layout::Sphere, {2, count, 33, std::min<std::int64_t>(count, 20)});
  }
  for (const std::int64_t count : {700, 20001}) {
    for (std::size_t layout = 0; layout < kLayoutNames.size(); ++layout) {
      add(fmt::format("{}_{}", kLayoutNames.at(layout), count), static_cast<Layout>(layout),
          {1, count, 70, 24});
    }
    for (const std::int64_t neighbours : {1, 2, 3, 4, 31, 32, 33, 64, 65, 128, 129, 255, 256, 257, 600}) {
      add(fmt::format("neighbours_{}_of_{}", neighbours, count),
          neighbours % 2 == 0 ? Layout::Grid : Layout::Clusters, {1, count, 19, neighbours});
    }
    add(fmt::format("distances_overflow_{}", count), Layout::Sphere, {1, count, 20, 40}, 1e21F);
    add(fmt::format("distances_underflow_{}", count), Layout::Sphere, {1, count, 20, 40}, 1e-22F);
    add(fmt::format("int32_{}", count), Layout::Clusters, {2, count, 20, 8}).indexType = DType::Int32;
    add(fmt::format("ball_holds_all_{}", count), Layout::Sphere, {2, count, 20, 32}).radius = 3;
    add(fmt::format("ball_holds_none_{}", count), Layout::Sphere, {2, count, 20, 32}).radius = 0;
    SearchCase& unequal = add(fmt::format("unequal_{}", count), Layout::Clusters, {6, count, 21, 16});
    unequal.inputs[2] = lengthsOf({count, 1, 0, 2, 15, count - 33});
    unequal.inputs[3] = lengthsOf({21, 21, 5, 20, 0, 2});
  }
  add("every_point", Layout::Duplicates, {1, 300, 300, 300});
  add("one_query", Layout::Sphere, {1, 20000, 1, 5});
  add("many_queries", Layout::Grid, {3, 500, 6001, 3});
  add("many_queries_one_neighbour", Layout::Duplicates, {3, 100, 6001, 1});
  add("more_clouds_than_blocks", Layout::Sphere, {300, 3100, 2, 4});
  add("two_million", Layout::Clusters, {1, 2'200'000, 9, 10});
  add("many_queries_four_neighbours", Layout::Grid, {3, 200, 9001, 4});
  add("few_small", Layout::Sphere, {2, 100, 5, 40});
  add("few_by_thread", Layout::Sphere, {1, 40, 260, 3});
  add("few_large", Layout::Clusters, {1, 16400, 9, 8});
  const auto addScene = [&](std::string name, Scene scene, Sizes sizes) -> SearchCase& {
    return cases.emplace_back(
        searchIn(std::move(name), makeScene(scene, sizes.batch, sizes.count, random), sizes, random));
  };
  for (std::size_t scene = 0; scene < kSceneNames.size(); ++scene)
    addScene(kSceneNames.at(scene), static_cast<Scene>(scene), {2, 35001, 90, 24});
  addScene("unequal_scales", Scene::NestedScales, {4, 9000, 21, 16}).inputs[2] =
      lengthsOf({9000, 0, 40, 4097});
  addScene("neighbours_300_of_heavy_tail", Scene::HeavyTail, {1, 40000, 19, 300});
  // On a GPU with two SMs, these have enough queries to be searched in packets.
  for (const std::int64_t neighbours : {1, 3}) {
    addScene(fmt::format("packets_of_{}", neighbours), Scene::HeavyTail, {1, 5000, 4501, neighbours});
    addScene(fmt::format("packets_of_{}_among_copies", neighbours), Scene::HalfPadding,
             {1, 5000, 4501, neighbours});
    SearchCase& ties =
        add(fmt::format("tied_packets_of_{}", neighbours), Layout::Grid, {4, 3100, 2401, neighbours});
    ties.inputs[2] = lengthsOf({3100, 2, 0, 1025});
    ties.inputs[3] = lengthsOf({2370, 2401, 40, 0});
  }
  add("few_packets", Layout::Sphere, {1, 2100, 3000, 2});
  addScene("few_far_clusters", Scene::FarClusters, {1, 8200, 9, 8});
  return cases;
}

SearchCase randomSearch(std::uint64_t seed) {
  Random random(seed);
  const Layout layout = seed == 1 ? Layout::Sphere : anyLayout(random);
  const auto batch = random.integer(1, 3);
  const auto count = seed % 2 == 0 ? random.integer(1, 3000) : random.integer(3000, 40000);
  const auto queries = random.integer(2, 200);
  const auto neighbours = std::min(random.integer(1, seed % 4 < 2 ? 32 : 256), count);
  SearchCase search = makeSearch("", layout, {batch, count, queries, neighbours}, random,
                                 std::pow(10.0F, random.uniform(-6, 6)));
  search.radius *= std::pow(2.0F, random.uniform(-1, 3));
  if (seed % 3 == 0) {
    search.inputs[2] = anyLengths(batch, count, random);
    search.inputs[3] = anyLengths(batch, queries, random);
  }
  if (seed % 5 == 0) search.indexType = DType::Int32;
  return search;
}

}  // namespace ks
