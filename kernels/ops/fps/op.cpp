// Farthest point sampling on a user's cloud: defaults, the problem, and what is kept of the result.
#include "kernels/ops/fps/op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/api/error.h"
#include "kernels/ops/fps/launchers.h"

namespace ks::fps {
namespace {

// The reference costs points * samples; this much takes it a few seconds on a laptop's CPU.
constexpr std::int64_t kDefaultWork = 600'000'000;
constexpr std::int64_t kMostShownPoints = 500'000;

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<FpsOp>();
  op->kernels = {{"reference", kReferenceKernel}, {"cpu", kCpuKernel}};
#ifdef KS_WITH_CUDA
  op->kernels.insert({{"cuda-basic", kCudaBasicKernel}, {"cuda", kCudaKernel}});
#endif
  return op;
}

std::span<const Point> asPoints(const Array& coordinates) {
  return {reinterpret_cast<const Point*>(coordinates.data<float>()),
          static_cast<std::size_t>(coordinates.size() / 3)};
}

std::vector<std::int64_t> asIndices(const Array& indices) {
  const auto widen = [](auto values) { return std::vector<std::int64_t>(values.begin(), values.end()); };
  return indices.dtype() == DType::Int32 ? widen(indices.values<std::int32_t>())
                                         : widen(indices.values<std::int64_t>());
}

Problem makeProblem(const std::vector<Point>& points, std::int64_t batch, std::int64_t samples,
                    std::int64_t start, DType indexType) {
  const Shape shape{batch, std::ssize(points) / batch, 3};
  return {
      .params = {{"samples", samples}, {"start", start}, {"index_type", std::string(info(indexType).name)}},
      .inputs = {Array::fromBytes(DType::Float32, shape, std::as_bytes(std::span(points))), Array()},
      .outputs = {{indexType, {batch, samples}}},
      .context = {}};
}

Params FpsOp::resolve(const Arrays& input, Params params) const {
  const std::int64_t count = input.at("points").dim(0);
  const std::int64_t most = std::clamp<std::int64_t>(kDefaultWork / count, 256, 4096);
  params.try_emplace("samples", std::min(divideUp<std::int64_t>(count, 4), most));
  if (const auto samples = integerParam(params, "samples"); samples > count) {
    throw InputError(fmt::format("samples is {}, but the cloud has only {} points", samples, count));
  }
  if (const auto start = integerParam(params, "start"); start >= count) {
    throw InputError(fmt::format("start is {}, but the cloud's last point is {}", start, count - 1));
  }
  return params;
}

Problem FpsOp::problem(const Arrays& input, const Params& params) const {
  const auto points = asPoints(input.at("points"));
  return makeProblem({points.begin(), points.end()}, 1, integerParam(params, "samples"),
                     integerParam(params, "start"), parseDType(toString(params.at("index_type"))));
}

// The last pick's distance to the earlier ones: no point of the first cloud is farther from a pick.
Metrics FpsOp::metrics(const Problem& problem, const Outputs& outputs) const {
  const auto points = asPoints(problem.inputs[0]).first(problem.inputs[0].dim(1));
  auto picks = asIndices(outputs[0]);
  picks.resize(outputs[0].dim(1));
  const auto inCloud = [&](std::int64_t index) { return index >= 0 && index < std::ssize(points); };
  if (picks.size() < 2 || !std::ranges::all_of(picks, inCloud)) return {};
  const Point last = points[picks.back()];
  picks.pop_back();
  float nearest = std::numeric_limits<float>::infinity();
  for (const auto pick : picks) nearest = std::min(nearest, squaredDistance(points[pick], last));
  return {{"spacing", std::sqrt(nearest)}};
}

// The picture is of the first cloud. A pick that is no index of it has NaN for its position.
Kept FpsOp::keep(const Problem& problem, const Outputs& outputs, bool full) const {
  const auto points = asPoints(problem.inputs[0]).first(problem.inputs[0].dim(1));
  const std::int64_t stride = full ? 1 : divideUp<std::int64_t>(std::ssize(points), kMostShownPoints);
  std::vector<float> cloud;
  for (std::int64_t i = 0; i < std::ssize(points); i += stride) {
    cloud.insert(cloud.end(), {points[i].x, points[i].y, points[i].z});
  }

  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  const auto picks = asIndices(outputs[0]);
  std::vector<float> picked;
  for (const auto pick : std::span(picks).first(outputs[0].dim(1))) {
    const Point p = pick >= 0 && pick < std::ssize(points) ? points[pick] : Point{kNan, kNan, kNan};
    picked.insert(picked.end(), {p.x, p.y, p.z});
  }
  return {.outputs = outputs,
          .view = {{"cloud", Array::of({std::ssize(cloud) / 3, 3}, cloud)},
                   {"picked", Array::of({std::ssize(picked) / 3, 3}, picked)}}};
}

}  // namespace ks::fps
