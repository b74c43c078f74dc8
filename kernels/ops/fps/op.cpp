// Farthest point sampling on a user's cloud: the problem, and what is kept of the result.
#include "kernels/ops/fps/op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/api/error.h"
#include "kernels/common/points/picture.h"
#include "kernels/common/variants.h"
#include "kernels/ops/fps/launchers.h"

namespace ks::fps {
namespace {

// Of the first cloud. A pick that is no index of it has NaN for its position.
std::vector<Point> pickedPositions(const Problem& problem, const Outputs& outputs) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  const auto points = firstCloud(problem.inputs[0]);
  const auto picks = asIndices(outputs[0]);
  std::vector<Point> picked;
  for (const auto pick : std::span(picks).first(outputs[0].dim(1))) {
    picked.push_back(pick >= 0 && pick < std::ssize(points) ? points[pick] : Point{kNan, kNan, kNan});
  }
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

void FpsOp::validate(const Params& params) const {
  if (const auto start = integerParam(params, "start"); start >= integerParam(params, "points")) {
    throw InputError(fmt::format("start is {}, but the cloud's last point is {}", start,
                                 integerParam(params, "points") - 1));
  }
}

Problem FpsOp::problemOn(const Array& clouds, const Params& params) const {
  return makeProblem(clouds, integerParam(params, "samples"), integerParam(params, "start"),
                     indexTypeOf(params));
}

// Measured on the first cloud, and not taken from the last pick, so that it means something for a wrong list
// too.
Metrics FpsOp::metrics(const Problem& problem, const Outputs& outputs) const {
  auto picked = pickedPositions(problem, outputs);
  std::erase_if(picked, [](Point p) { return std::isnan(p.x); });
  return {{"coverage_radius", coverageRadius(firstCloud(problem.inputs[0]), picked)}};
}

Kept FpsOp::keep(const Problem& problem, const Outputs& outputs, bool full) const {
  return {.outputs = outputs,
          .view = {{"cloud", backdrop(firstCloud(problem.inputs[0]), full)},
                   {"picked", positionsOf(pickedPositions(problem, outputs))}}};
}

}  // namespace ks::fps
