// Farthest point sampling on a user's cloud: the problem, and what is kept of the result.
#include "kernels/ops/fps/op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/core/error.h"
#include "kernels/core/pictures/pick_arrays.h"
#include "kernels/harness/points/picture.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/fps/launchers.h"

namespace ks::fps {
namespace {

// Each pick as one of the whole batch's points, or -1 if it is no index of its cloud.
std::vector<std::int64_t> pickedPoints(const Problem& problem, const Outputs& outputs) {
  const auto count = problem.inputs[0].dim(1);
  auto picks = asIndices(outputs[0]);
  for (std::int64_t i = 0; i < std::ssize(picks); ++i)
    picks[i] = picks[i] >= 0 && picks[i] < count ? i / outputs[0].dim(1) * count + picks[i] : -1;
  return picks;
}

// NaN for what is no point.
std::vector<Point> positionsAt(const Problem& problem, std::span<const std::int64_t> picks) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  const auto points = asPoints(problem.inputs[0]);
  std::vector<Point> picked;
  for (const auto pick : picks) picked.push_back(pick >= 0 ? points[pick] : Point{kNan, kNan, kNan});
  return picked;
}

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<FpsOp>();
  op->kernels = KS_VARIANTS_OF(fps);
  return op;
}

Problem makeProblem(const Array& clouds, std::int64_t samples, std::int64_t start, DType indexType) {
  return {.params = {{"samples", samples}, {"start", start}},
          .inputs = {clouds, Array()},
          .outputs = {{indexType, {clouds.dim(0), samples}}},
          .context = {}};
}

void FpsOp::checkParams(const Params& params) const {
  if (const auto start = integerParam(params, "start"); start >= integerParam(params, "points")) {
    throw InputError(fmt::format("start is {}, but the cloud's last point is {}", start,
                                 integerParam(params, "points") - 1));
  }
}

Problem FpsOp::problemOn(const Batch& clouds, const Params& params) const {
  Problem problem = makeProblem(clouds.points, integerParam(params, "samples"), integerParam(params, "start"),
                                indexTypeOf(params));
  problem.inputs[1] = clouds.lengths;
  return problem;
}

Problem FpsOp::captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                        const Params& params) const {
  const Params resolved = only(resolveOn(ports[0], params), {"samples", "start", "index_type"});
  Problem problem = problemOn({ports[0], ports[1]}, resolved);
  problem.params = resolved;
  return problem;
}

// Measured on the first cloud, and not taken from the last pick, so that it means something for a wrong list
// too.
Metrics FpsOp::metrics(const Problem& problem, const Outputs& outputs) const {
  const auto picks = pickedPoints(problem, outputs);
  auto picked = positionsAt(problem, std::span(picks).first(outputs[0].dim(1)));
  std::erase_if(picked, [](Point p) { return std::isnan(p.x); });
  return {
      {"coverage_radius",
       coverageRadius(
           firstCloud(problem.inputs[0]).first(viewClouds(problem.inputs[0], problem.inputs[1]).length(0)),
           picked)}};
}

StoredArrays FpsOp::keep(const Problem& problem, const Outputs& outputs, bool full) const {
  auto picks = pickedPoints(problem, outputs);
  const auto samples = positionsAt(problem, picks);
  const auto length = viewClouds(problem.inputs[0], problem.inputs[1]).length(0);
  const PickArrays picture{.cloud = backgroundOf(firstCloud(problem.inputs[0]).first(length), problem,
                                                 /*withAttributes=*/true, full),
                           .picks = positionsOf(std::span(samples).first(outputs[0].dim(1)))};
  std::ranges::replace(picks, -1, 0);
  const SampledPoints exported{.positions = asClouds(samples, outputs[0].dim(0)),
                               .colours = contextRows(problem, "colours", picks),
                               .intensity = contextRows(problem, "intensity", picks),
                               .fileRows = contextRows(problem, "rows", picks)};
  StoredArrays kept{.outputs = outputs, .view = picture.encode()};
  kept.view.merge(exported.encode());
  return kept;
}

}  // namespace ks::fps
