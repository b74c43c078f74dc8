// The voxels of a cloud, on a grid that covers it unless the user gives another.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/core/error.h"
#include "kernels/core/footprint.h"
#include "kernels/core/precision.h"
#include "kernels/core/views.h"
#include "kernels/harness/error_tally.h"
#include "kernels/harness/points/picture.h"
#include "kernels/harness/points/standard_clouds.h"
#include "kernels/harness/sum_error.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/cloud_op.h"
#include "kernels/ops/voxelize/cases.h"
#include "kernels/ops/voxelize/launchers.h"

namespace ks::voxelize {
namespace {

constexpr std::int64_t kDefaultMaxPoints = 10;
constexpr std::int64_t kDefaultMaxVoxels = 40'000;
constexpr double kDefaultCellsPerSide = 256;
// The default grid leaves out coordinates beyond this, which the parameters' bounds could not cover.
constexpr float kMaxCovered = 1e30F;

struct Span {
  double low = 0, high = 0;
};

Span spanAlong(const Clouds& clouds, float Point::* axis) {
  Span span{HUGE_VAL, -HUGE_VAL};
  for (int cloud = 0; cloud < clouds.batch; ++cloud) {
    for (const Point& p : std::span(clouds.cloud(cloud), clouds.length(cloud))) {
      if (std::abs(p.*axis) <= kMaxCovered)
        span = {std::min<double>(span.low, p.*axis), std::max<double>(span.high, p.*axis)};
    }
  }
  return span.low <= span.high ? span : Span();
}

// With a power of two, the default range is exact in float32. It must also be well above float32's resolution
// at the cloud's position.
double defaultSize(const std::array<Span, 3>& spans, const Params& params) {
  const auto givenOr = [&](const std::string& name, double value) {
    return params.contains(name) ? realParam(params, name) : value;
  };
  double least = 0;
  for (std::size_t axis = 0; axis < spans.size(); ++axis) {
    const std::string name = kAxisNames.at(axis);
    const double low = givenOr("min_" + name, spans.at(axis).low);
    const double high = givenOr("max_" + name, spans.at(axis).high);
    least = std::max({least, (high - low) / kDefaultCellsPerSide, std::max(-low, high) * 0x1p-22});
  }
  return least > 1e-30 ? std::exp2(std::ceil(std::log2(least))) : 1;
}

GridAxis axisOf(const Params& params, const std::string& name) {
  return gridAxis(realParam(params, "size_" + name), realParam(params, "min_" + name),
                  realParam(params, "max_" + name));
}

// Adds the kernel's parameters that are not given, and checks the grid.
Params withGrid(const Batch& batch, Params params) {
  const Clouds clouds = viewClouds(batch.points, batch.lengths);
  const std::array spans{spanAlong(clouds, &Point::x), spanAlong(clouds, &Point::y),
                         spanAlong(clouds, &Point::z)};
  params.try_emplace("max_points", kDefaultMaxPoints);
  params.try_emplace("max_voxels", std::min<std::int64_t>(clouds.count, kDefaultMaxVoxels));
  params.try_emplace("size_x", defaultSize(spans, params));
  for (std::size_t axis = 0; axis < spans.size(); ++axis) {
    const std::string name = kAxisNames.at(axis);
    params.try_emplace("size_" + name, realParam(params, "size_x"));
    const double size = realParam(params, "size_" + name);
    const auto cellsUpTo = [&](double from, double to) { return std::floor((to - from) / size); };
    const auto shortened = [](double value) { return std::stod(fmt::format("{:.12g}", value)); };
    params.try_emplace("min_" + name, shortened(size * cellsUpTo(0, spans.at(axis).low)));
    const double low = realParam(params, "min_" + name);
    params.try_emplace("max_" + name,
                       shortened(low + (size * std::max(cellsUpTo(low, spans.at(axis).high) + 1, 1.0))));
    if (const GridAxis grid = axisOf(params, name); !isValid(grid)) {
      throw InputError(
          fmt::format("min_{0} is {1} and max_{0} is {2}, so with size_{0} = {3} the grid has {4:.0f} "
                      "voxels along {0} in float32; it must have from 1 to 2^24",
                      name, low, realParam(params, "max_" + name), size, grid.cells));
    }
  }
  Params sizes = params;
  sizes["batch"] = std::int64_t{clouds.batch};
  requireElementLimit(sizes, {"batch", "max_voxels", "max_points"});
  return params;
}

// An element of an output, as "[0,17,2]".
std::string placeIn(const Shape& shape, std::int64_t index) {
  Shape place(shape.size());
  for (auto axis = std::ssize(shape) - 1; axis >= 0; index /= shape[axis--])
    place[axis] = index % shape[axis];
  return toString(place);
}

// `wrong`, unless the two are equal in value.
Judgement requireEqual(const std::string& port, const Array& expected, const Array& actual) {
  if (expected == actual) return {};
  const std::array wide{castTo(expected, DType::Float64), castTo(actual, DType::Float64)};
  const auto wanted = wide[0].values<double>();
  const auto got = wide[1].values<double>();
  Judgement judgement{Verdict::Wrong, "", {}};
  std::int64_t differing = 0;
  for (std::int64_t i = 0; i < std::ssize(wanted); ++i) {
    if (wanted[i] == got[i] || (std::isnan(wanted[i]) && std::isnan(got[i]))) continue;
    ++differing;
    if (judgement.worst.size() < kWorstKept) judgement.worst.push_back({port, i, wanted[i], got[i]});
  }
  if (differing == 0) return {};
  const Mismatch& first = judgement.worst.front();
  judgement.reason =
      fmt::format("{} of the {} values of '{}' differ; the first, at {}, is {:.9g}, not {:.9g}", differing,
                  wanted.size(), port, placeIn(expected.shape(), first.index), first.actual, first.expected);
  return judgement;
}

// Against float64, since a kernel may add a voxel's points in any order.
Judgement validateMeans(const Outputs& expected, const Array& actual) {
  const auto voxels = expected[kVoxels].values<float>();
  const auto counts = expected[kCounts].values<int>();
  const auto slots = expected[kVoxels].dim(2);
  const auto channels = actual.dim(2);
  Array exact(DType::Float64, actual.shape());
  auto* means = exact.data<double>();
  ErrorTally tally("means", exact, actual);
  for (std::int64_t i = 0, size = actual.size(); i < size; ++i) {
    const int count = counts[i / channels];
    double magnitude = 0;
    for (int slot = 0; slot < count; ++slot) {
      const double term =
          double{voxels[((((i / channels) * slots) + slot) * channels) + (i % channels)]} / count;
      means[i] += term;
      magnitude += std::abs(term);
    }
    tally.add(i, sumError(count) * magnitude);
  }
  return tally.judgement("voxel", actual.dim(1), channels);
}

class VoxelizeOp : public CloudOp {
 public:
  Params resolve(const Arrays& input, Params params) const override {
    params = CloudOp::resolve(input, std::move(params));
    params.erase("samples");
    requireElementLimit(params, {"batch", "points", "channels"});
    const Batch clouds = select(input, integerParam(params, "batch"), integerParam(params, "points")).clouds;
    params = withGrid(clouds, std::move(params));
    requireMemoryFor(*this, axesOf(input, params));
    return params;
  }

  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& params) const override {
    Params given = params;
    std::erase_if(given, [&](const auto& param) {
      return spec.findParam(param.first)->role == ParamSpec::Role::Input;
    });
    return makeProblem(ports, withGrid({ports[0], ports[2]}, given));
  }

  Problem workload(const std::string& name, const Arrays& sweep) const override {
    if (sweep.contains("lengths"))
      throw InputError("the standard workloads are made from one sweep, not a batch");
    Batch clouds{name == "sweeps" ? select(sweep, 1, 250'000, 0.5F).clouds.points
                                  : standardClouds(spec, name, sweep).points};
    Params params;
    if (name == "second") {
      params = Settings{{0.05, 0.05, 0.1}, {0, -40, -3, 70.4, 40, 1}, 5, 40'000}.params();
    } else if (name == "pillars") {
      params = Settings{{0.16, 0.16, 4}, {0, -39.68, -3, 69.12, 39.68, 1}, 32, 40'000}.params();
    } else if (name == "sweeps") {
      params = Settings{{0.075, 0.075, 0.2}, {-54, -54, -5, 54, 54, 3}, 10, 160'000}.params();
      params["channels"] = std::int64_t{5};
    }
    params.insert({{"batch", clouds.points.dim(0)}, {"points", clouds.points.dim(1)}});
    return problemOn(clouds, withGrid(clouds, spec.withDefaults(params)));
  }

  // An output comes before those that follow from it, so that the reason names the cause.
  Judgement validate(const Problem& /*problem*/, const Outputs& expected,
                     const Outputs& actual) const override {
    for (const Output port : {kCoordinates, kVoxelCounts, kPointVoxels, kCounts, kIndices, kVoxels}) {
      if (auto judgement = requireEqual(spec.outputs[port].name, expected[port], actual[port]);
          !isRight(judgement.verdict))
        return judgement;
    }
    return validateMeans(expected, actual[kMeans]);
  }

  Metrics metrics(const Problem& /*problem*/, const Outputs& outputs) const override {
    const auto counts = outputs[kCounts].values<int>().first(outputs[kCounts].dim(1));
    return {{"voxels_filled", outputs[kVoxelCounts].values<int>()[0]},
            {"points_kept", std::accumulate(counts.begin(), counts.end(), 0.0)}};
  }

  // Every variant is drawn at the right voxels' centres, since a wrong one may have any number of voxels.
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override {
    const Outputs right = callOnHost(kCpuKernel, problem, paramsOf(spec, problem.params));
    const auto cells = right[kCoordinates].values<int>();
    const std::array grid{axisOf(problem.params, "x"), axisOf(problem.params, "y"),
                          axisOf(problem.params, "z")};
    std::vector<Point> centres;
    for (int voxel = 0; voxel < right[kVoxelCounts].values<int>()[0]; ++voxel) {
      const auto middle = [&](int axis) {
        return grid.at(axis).low +
               (grid.at(axis).size * (static_cast<float>(cells[(3 * voxel) + 2 - axis]) + 0.5F));
      };
      centres.push_back({middle(0), middle(1), middle(2)});
    }
    const auto counts = outputs[kCounts].values<int>().first(centres.size());
    const Neighbourhoods picture{
        firstCloud(problem.inputs[0]),
        centres,
        outputs[kIndices],
        {},
        {{"points kept", {counts.begin(), counts.end()}}, {"norm of the mean", rowNorms(outputs[kMeans])}}};
    // voxel_counts has no rows to thin.
    Outputs withRows = outputs;
    withRows[kVoxelCounts] = outputs[kVoxelCounts].truncated(0, 1);
    StoredArrays kept = picture.keep(problem, withRows, spec.exact, full);
    kept.outputs[kVoxelCounts] = outputs[kVoxelCounts];
    return kept;
  }

  /// The features of dropped points need not be read.
  std::size_t minTrafficBytes(const Problem& problem) const override {
    return problem.inputs[0].bytes().size() + problem.outputBytes();
  }

  std::vector<TestCase> edgeCases() const override { return edgeProblems(); }
  std::vector<TestCase> stressCases() const override { return stressProblems(); }
  Problem randomCase(std::uint64_t seed) const override { return randomProblem(seed); }
  std::vector<LargeCase> largeCases() const override { return largeProblems(); }

 protected:
  Problem problemOn(const Batch& clouds, const Params& params) const override {
    const Array features =
        featuresOf(clouds.points, integerParam(params, "channels"), /*coordinatesFirst=*/true);
    return makeProblem({clouds.points, features, clouds.lengths}, params);
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<VoxelizeOp>();
  op->kernels = KS_VARIANTS_OF(voxelize);
  return op;
}

}  // namespace ks::voxelize
