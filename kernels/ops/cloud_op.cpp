#include "kernels/ops/cloud_op.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/core/error.h"
#include "kernels/core/footprint.h"
#include "kernels/core/views.h"
#include "kernels/core/workloads.h"
#include "kernels/harness/points/standard_clouds.h"
#include "kernels/ops/ball_query/launchers.h"
#include "kernels/ops/fps/launchers.h"
#include "kernels/ops/knn/launchers.h"

namespace ks {
namespace {

constexpr double kMaxElements = 1 << 30;

// A radius at which about half of the queries find `neighbours` points.
double usefulRadius(const Batch& clouds, std::int64_t samples, std::int64_t neighbours) {
  constexpr std::int64_t kMaxProbes = 4096;
  const Array first =
      asClouds(firstCloud(clouds.points).first(viewClouds(clouds.points, clouds.lengths).length(0)), 1);
  const auto wanted = std::min(neighbours + 1, first.dim(1));
  const Array distances =
      nearestDistances(first, centresOf({first}, std::min({kMaxProbes, samples, first.dim(1)})), wanted);
  std::vector<float> reaches;
  for (std::int64_t i = wanted - 1; i < distances.size(); i += wanted)
    reaches.push_back(distances.data<float>()[i]);
  std::ranges::sort(reaches);
  const double radius = std::sqrt(reaches[reaches.size() / 2]);
  return std::isnormal(radius) ? std::stod(fmt::format("{:.2g}", radius)) : 1;
}

// Replaces generated features with the user's. If the features belong to `known` points that were sampled
// from the cloud, each of those gets the features of the cloud's point at its position.
void takeFeatures(const Array& given, const Batch& clouds, std::vector<std::int64_t> sources,
                  const Array& known, Array& port) {
  const auto count = clouds.points.dim(1);
  if (known) {
    const Shape shape{port.dim(0), port.dim(1), 1};
    const Problem search{
        {}, {clouds.points, known, clouds.lengths, {}}, {{DType::Int64, shape}, {DType::Float32, shape}}, {}};
    std::vector<std::int64_t> nearest = asIndices(callOnHost(knn::kCpuKernel, search)[0]);
    for (std::int64_t i = 0; i < std::ssize(nearest); ++i)
      nearest[i] = sources[((i / port.dim(1)) * count) + std::max<std::int64_t>(nearest[i], 0)];
    sources = std::move(nearest);
  }
  port = given.taken(sources).reshaped(port.shape());
}

}  // namespace

void requireElementLimit(const Params& params, std::initializer_list<const char*> factors) {
  double product = 1;
  for (const char* name : factors) product *= static_cast<double>(integerParam(params, name));
  if (product > kMaxElements) {
    throw InputError(fmt::format("{} is {:.0f}, and may be at most {:.0f}", fmt::join(factors, " × "),
                                 product, kMaxElements));
  }
}

Array positionsFor(const Arrays& tensors, std::int64_t batch, std::int64_t count) {
  for (const char* name : {"points", "known"}) {
    const auto found = tensors.find(name);
    if (found == tensors.end() || found->second.dtype() != DType::Float32) continue;
    if (found->second.size() == batch * count * 3 && found->second.shape().back() == 3)
      return found->second.reshaped({batch, count, 3});
  }
  return {};
}

Params only(Params params, std::initializer_list<std::string_view> names) {
  std::erase_if(params, [&](const auto& param) { return std::ranges::count(names, param.first) == 0; });
  return params;
}

Params CloudOp::resolveOn(const Array& clouds, Params params) const {
  params["batch"] = clouds.dim(0);
  params["points"] = clouds.dim(1);
  return resolve({{"points", asClouds(firstCloud(clouds), 1).reshaped({clouds.dim(1), 3})}}, params);
}

Axes CloudOp::axesOf(const Arrays& /*input*/, const Params& params) const { return spec.axesSetBy(params); }

Params CloudOp::resolve(const Arrays& input, Params params) const {
  params.try_emplace("points", std::ranges::max(sizesOf(input)));
  params.try_emplace("batch", std::ssize(sizesOf(input)));
  requireMemoryFor(*this, axesOf(input, params));
  requireElementLimit(params, {"batch", "points"});
  const auto count = integerParam(params, "points");
  const auto affordable =
      std::clamp<std::size_t>(defaultPairs / count / integerParam(params, "batch"), 256, 4096);
  const auto maxSamples = static_cast<std::int64_t>(std::bit_floor(affordable));
  params.try_emplace("samples", std::min(divideUp<std::int64_t>(count, 4), maxSamples));
  if (const auto samples = integerParam(params, "samples"); samples > count) {
    throw InputError(fmt::format("samples is {}, but the cloud has only {} points", samples, count));
  }
  if (spec.findParam("neighbours") != nullptr) {
    params.try_emplace("neighbours",
                       std::min<std::int64_t>(spec.findParam("radius") != nullptr ? 32 : 16, count));
  }
  requireMemoryFor(*this, axesOf(input, params));
  if (params.contains("neighbours")) requireElementLimit(params, {"batch", "samples", "neighbours"});
  checkParams(params);
  if (spec.findParam("radius") != nullptr && !params.contains("radius")) {
    params["radius"] = usefulRadius(select(input, 1, count).clouds, integerParam(params, "samples"),
                                    integerParam(params, "neighbours"));
  }
  return params;
}

Problem CloudOp::problem(const Arrays& input, const Params& params) const {
  const auto [clouds, sources] = select(input, integerParam(params, "batch"), integerParam(params, "points"));
  Problem problem = problemOn(clouds, params);
  problem.params = params;
  if (input.contains("features")) {
    const auto port = std::ranges::find(spec.inputs, "features", &PortSpec::name) - spec.inputs.begin();
    const auto known = problem.context.find("known");
    takeFeatures(input.at("features"), clouds, sources,
                 known != problem.context.end() ? known->second : Array(), problem.inputs.at(port));
  }
  for (const char* name : {"colours", "intensity"}) {
    if (input.contains(name)) problem.context[name] = input.at(name).taken(sources);
  }
  if (clouds.lengths) problem.stored["lengths"] = clouds.lengths;
  const Array rows = problem.context["rows"] = fileRows(input, sources);
  if (input.contains("rows") || clouds.points.dim(1) != std::ranges::max(sizesOf(input))) {
    problem.stored["file_rows"] = rows.reshaped({clouds.points.dim(0), clouds.points.dim(1)});
  }
  return inPrecision(std::move(problem), params);
}

Problem CloudOp::workload(const std::string& name, const Arrays& sweep) const {
  constexpr std::string_view kHalf = "_fp16";
  auto [standard, params] = variation(name.substr(0, name.rfind(kHalf)));
  if (name.ends_with(kHalf)) params["precision"] = "float16";
  if (sweep.contains("lengths"))
    throw InputError("the standard workloads are made from one sweep, not a batch");
  const StandardClouds made = standardClouds(spec, standard, sweep);
  const bool hasQueries = made.queries && spec.findParam("neighbours") != nullptr;
  params.insert(made.params.begin(), made.params.end());
  params.insert({{"batch", made.points.dim(0)},
                 {"points", made.points.dim(1)},
                 {"samples", hasQueries ? made.queries.dim(1) : made.samples}});
  if (spec.findParam("radius") != nullptr) params["radius"] = made.radius;
  params = resolve(sweep, spec.withDefaults(params));
  Problem problem = problemOn({made.points}, params);
  if (hasQueries) problem.inputs[1] = made.queries;
  problem.params = params;
  return inPrecision(std::move(problem), params);
}

Problem CloudOp::inPrecision(Problem problem, const Params& params) const {
  const auto precision = params.find("precision");
  if (precision == params.end()) return problem;
  return withPrecision(spec, std::move(problem), parseDType(toString(precision->second)));
}

std::vector<TestCase> CloudOp::withHalfCases(std::vector<TestCase> cases) const {
  constexpr std::array kCopied{"channels_", "coordinates_", "few_", "many_rows_", "ordered", "points_"};
  for (std::size_t i = 0, count = cases.size(); i < count; ++i) {
    cases[i].problem.params["precision"] = "float32";
    if (std::ranges::none_of(kCopied, [&](const char* start) { return cases[i].name.starts_with(start); }))
      continue;
    for (const std::string precision : {"float16", "bfloat16"})
      cases.push_back(
          {cases[i].name + "_" + precision, inPrecision(cases[i].problem, {{"precision", precision}}), {}});
  }
  return cases;
}

std::size_t CloudOp::minTrafficBytes(const Problem& problem) const { return problem.outputBytes(); }

std::size_t CloudOp::textbookBytes(const Problem& problem) const {
  return problem.inputBytes() + problem.outputBytes();
}

Array centresOf(const Batch& clouds, std::int64_t samples) {
  const auto batch = clouds.points.dim(0);
  const Problem sampling{{}, {clouds.points, clouds.lengths}, {{DType::Int64, {batch, samples}}}, {}};
  const auto points = asPoints(clouds.points);
  std::vector<Point> centres;
  for (const auto pick : asIndices(callOnHost(fps::kCpuKernel, sampling, {{samples, 0}, {}})[0])) {
    centres.push_back(
        points[std::ssize(centres) / samples * clouds.points.dim(1) + std::max<std::int64_t>(pick, 0)]);
  }
  return asClouds(centres, batch);
}

Array ballsOf(const Batch& clouds, const Array& centres, const Params& params) {
  const DType dtype = indexTypeOf(params);
  const Problem query{{},
                      {clouds.points, centres, clouds.lengths, clouds.lengths},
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
  if (centres.empty() || cloud.empty()) return NAN;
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
