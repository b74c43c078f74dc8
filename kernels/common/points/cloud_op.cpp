#include "kernels/common/points/cloud_op.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/api/error.h"
#include "kernels/api/views.h"
#include "kernels/common/points/layouts.h"
#include "kernels/ops/ball_query/launchers.h"
#include "kernels/ops/fps/launchers.h"
#include "kernels/ops/knn/launchers.h"

namespace ks {
namespace {

constexpr double kMostElements = 1 << 30;

// Without replacement, as far as the source's size allows.
Array subsamples(std::span<const Point> source, std::int64_t batch, std::int64_t count) {
  Random random(1);
  std::vector<Point> pool(source.begin(), source.end());
  std::vector<Point> points;
  for (std::int64_t cloud = 0; cloud < batch; ++cloud) {
    for (std::int64_t i = 0; i < count; ++i) {
      const auto place = i % std::ssize(pool);
      std::swap(pool[place], pool[random.integer(place, std::ssize(pool) - 1)]);
      points.push_back(pool[place]);
    }
  }
  return asClouds(points, batch);
}

Array copiesAlongX(std::span<const Point> source, std::int64_t batch, std::size_t count, float step) {
  std::vector<Point> points(batch * count);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const std::size_t copy = i % count / source.size();
    points[i] = source[i % count % source.size()];
    points[i].x += step * static_cast<float>(copy);
  }
  return asClouds(points, batch);
}

float extentAlong(std::span<const Point> points, float Point::* axis) {
  const auto [least, most] = std::ranges::minmax(points, {}, axis);
  return most.*axis - least.*axis;
}

Array cloudsFor(const Arrays& input, const Params& params) {
  const auto source = asPoints(input.at("points"));
  const auto batch = integerParam(params, "batch");
  const auto count = integerParam(params, "points");
  if (count < std::ssize(source)) return subsamples(source, batch, count);
  return copiesAlongX(source, batch, count, extentAlong(source, &Point::x));
}

// About half of the balls are then full.
double usefulRadius(const Array& clouds, std::int64_t samples, std::int64_t neighbours) {
  constexpr std::int64_t kMostProbes = 4096;
  const Array first = asClouds(firstCloud(clouds), 1);
  const auto wanted = std::min(neighbours + 1, first.dim(1));
  const Array distances = nearestDistances(first, centresOf(first, std::min(kMostProbes, samples)), wanted);
  std::vector<float> reaches;
  for (std::int64_t i = wanted - 1; i < distances.size(); i += wanted)
    reaches.push_back(distances.data<float>()[i]);
  std::ranges::sort(reaches);
  const double radius = std::sqrt(reaches[reaches.size() / 2]);
  return std::isnormal(radius) ? std::stod(fmt::format("{:.2g}", radius)) : 1;
}

}  // namespace

void requireModest(const Params& params, std::initializer_list<const char*> factors) {
  double product = 1;
  for (const char* name : factors) product *= static_cast<double>(integerParam(params, name));
  if (product > kMostElements) {
    throw InputError(fmt::format("{} is {:.0f}, and may be at most {:.0f}", fmt::join(factors, " × "),
                                 product, kMostElements));
  }
}

Params CloudOp::resolve(const Arrays& input, Params params) const {
  params.try_emplace("points", input.at("points").dim(0));
  requireModest(params, {"batch", "points"});
  const auto count = integerParam(params, "points");
  const auto affordable =
      std::clamp<std::size_t>(defaultPairs / count / integerParam(params, "batch"), 256, 4096);
  const auto most = static_cast<std::int64_t>(std::bit_floor(affordable));
  params.try_emplace("samples", std::min(divideUp<std::int64_t>(count, 4), most));
  if (const auto samples = integerParam(params, "samples"); samples > count) {
    throw InputError(fmt::format("samples is {}, but the cloud has only {} points", samples, count));
  }
  if (spec.findParam("neighbours") != nullptr) {
    params.try_emplace("neighbours",
                       std::min<std::int64_t>(spec.findParam("radius") != nullptr ? 32 : 16, count));
    requireModest(params, {"batch", "samples", "neighbours"});
  }
  validate(params);
  if (spec.findParam("radius") != nullptr && !params.contains("radius")) {
    params["radius"] = usefulRadius(cloudsFor(input, params), integerParam(params, "samples"),
                                    integerParam(params, "neighbours"));
  }
  return params;
}

Problem CloudOp::problem(const Arrays& input, const Params& params) const {
  Problem problem = problemOn(cloudsFor(input, params), params);
  problem.params = params;
  return problem;
}

Problem CloudOp::workload(const std::string& name, const Arrays& sweep) const {
  auto [standard, params] = variation(name);
  const auto source = asPoints(sweep.at("points"));
  Array clouds = asClouds(source, 1);
  std::int64_t samples = standard == "batch" || standard == "sweep4k" ? 4096 : 16384;
  if (standard == "objects") {
    Random random(1);
    clouds = makeClouds(Layout::Sphere, 32, 1024, random);
    samples = 512;
  } else if (standard == "batch") {
    clouds = subsamples(source, 8, 16384);
  } else if (standard == "million") {
    clouds = copiesAlongX(source, 1, 1'000'000, 10);
  }
  params.insert({{"batch", clouds.dim(0)}, {"points", clouds.dim(1)}, {"samples", samples}});
  if (spec.findParam("radius") != nullptr) params["radius"] = standard == "objects" ? 0.2 : 0.8;
  params = resolve(sweep, spec.withDefaults(params));
  Problem problem = problemOn(clouds, params);
  problem.params = params;
  return problem;
}

Array centresOf(const Array& clouds, std::int64_t samples) {
  const Problem sampling{{}, {clouds, {}}, {{DType::Int64, {clouds.dim(0), samples}}}, {}};
  const auto points = asPoints(clouds);
  std::vector<Point> centres;
  for (const auto pick : asIndices(callOnHost(fps::kCpuKernel, sampling, {{samples, 0}, {}})[0])) {
    centres.push_back(points[std::ssize(centres) / samples * clouds.dim(1) + pick]);
  }
  return asClouds(centres, clouds.dim(0));
}

Array ballsOf(const Array& clouds, const Array& centres, const Params& params) {
  const DType dtype = indexTypeOf(params);
  const Problem query{{},
                      {clouds, centres, {}, {}},
                      {{dtype, {centres.dim(0), centres.dim(1), integerParam(params, "neighbours")}},
                       {dtype, {centres.dim(0), centres.dim(1)}}},
                      {}};
  return callOnHost(ball_query::kCpuKernel, query,
                    {{0, realParam(params, "radius")}, {ball_query::kPadWithFirst, 0}})[0];
}

Array nearestDistances(const Array& clouds, const Array& queries, std::int64_t neighbours) {
  const Shape shape{queries.dim(0), queries.dim(1), neighbours};
  return callOnHost(knn::kCpuKernel,
                    {{}, {clouds, queries, {}, {}}, {{DType::Int32, shape}, {DType::Float32, shape}}, {}})[1];
}

float coverageRadius(std::span<const Point> cloud, std::span<const Point> centres) {
  if (centres.empty()) return NAN;
  const Array distances = nearestDistances(asClouds(centres, 1), asClouds(cloud, 1), 1);
  return std::sqrt(std::ranges::max(distances.values<float>()));
}

Array featuresOf(const Array& clouds, std::int64_t channels, bool coordinatesFirst) {
  const auto points = asPoints(clouds);
  const float extent = std::max(
      {extentAlong(points, &Point::x), extentAlong(points, &Point::y), extentAlong(points, &Point::z)});
  Random random(3);
  const Array waves = noise({channels, 3}, random, std::isnormal(extent) ? 20 / extent : 1);
  const auto directions = asPoints(waves);
  Array features(DType::Float32, {clouds.dim(0), clouds.dim(1), channels});
  auto* value = features.data<float>();
  for (const Point& p : points) {
    const std::array coordinates{p.x, p.y, p.z};
    for (std::int64_t c = 0; c < channels; ++c) {
      const auto [x, y, z] = directions[c];
      *value++ = coordinatesFirst && c < 3 ? coordinates.at(c)
                                           : std::sin(x * p.x + y * p.y + z * p.z + static_cast<float>(c));
    }
  }
  return features;
}

Array noise(Shape shape, Random& random, float scale) {
  Array array(DType::Float32, std::move(shape));
  std::generate_n(array.data<float>(), array.size(), [&] { return random.uniform(-scale, scale); });
  return array;
}

}  // namespace ks
