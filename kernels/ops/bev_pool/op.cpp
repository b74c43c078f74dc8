// Pooling's answer in float64, and its picture.
#include "kernels/ops/bev_pool/op.h"

#include <algorithm>

#include "kernels/core/error.h"
#include "kernels/core/views.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/dense/pair.h"
#include "kernels/harness/integer_values.h"
#include "kernels/harness/variants.h"

namespace ks::bev_pool {

std::vector<int> pointsPerCell(const Frustum& frustum) {
  std::vector<int> counts(frustum.allCells());
  for (int point = 0; point < frustum.points(); ++point) {
    if (const int cell = frustum.cellOf(point); cell >= 0) ++counts[cell];
  }
  return counts;
}

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<BevPoolOp>();
  op->kernels = KS_VARIANTS_OF(bev_pool);
  return op;
}

Problem problemOf(std::vector<Array> ports, std::int64_t gridHeight, std::int64_t gridWidth, DType dtype) {
  const Shape grid{ports[0].dim(0), gridHeight, gridWidth, ports[1].dim(4)};
  requireRunnableSize("pooled", grid);
  ports.resize(kPlaces + 1);
  return inPrecision({.params = {{"grid_height", gridHeight}, {"grid_width", gridWidth}},
                      .inputs = ports,
                      .outputs = {{dtype, grid}},
                      .context = {}},
                     dtype, {0, 1});
}

Frustum frustumOf(const Array& cells, const Shape& grid) {
  return {viewOf(cells.bytes().data(), KS_DEVICE_CPU, 0, cells.dtype(), cells.shape()),
          viewOf(nullptr, KS_DEVICE_CPU, 0, DType::Float32, grid)};
}

Problem BevPoolOp::captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                            const Params& params) const {
  if (!params.contains("grid_height") || !params.contains("grid_width"))
    throw InputError(
        "the grid's size cannot be inferred from the cells: set grid_width and grid_height, or save them "
        "with the "
        "tensors");
  return problemOf(ports, integerParam(params, "grid_height"), integerParam(params, "grid_width"),
                   precisionOf(params));
}

Judgement BevPoolOp::validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const {
  Judgement judgement = DenseOp::validate(problem, expected, actual);
  if (isRight(judgement.verdict) || !problem.inputs[kPlaces]) return judgement;
  const auto width = static_cast<float>(problem.outputs[0].shape[2]);
  const auto height = static_cast<float>(problem.outputs[0].shape[1]);
  Problem truncated{problem.params, problem.inputs, problem.outputs, {}};
  Array& cells = truncated.inputs[2] = Array(DType::Int32, problem.inputs[2].shape());
  const auto places = problem.inputs[kPlaces].values<float>();
  for (std::int64_t i = 0; i < cells.size(); ++i) {
    const float x = places[2 * i];
    const float y = places[2 * i + 1];
    const bool inside = x > -1 && y > -1 && x < width && y < height;
    cells.data<std::int32_t>()[i] =
        inside ? static_cast<int>(y) * static_cast<int>(width) + static_cast<int>(x) : -1;
  }
  if (isRight(DenseOp::validate(truncated, expected, actual).verdict)) {
    judgement.rule = "BEVFusion";
    judgement.reason +=
        "; it follows the rule of BEVFusion, which truncates a point's place toward zero instead of flooring "
        "it";
  }
  return judgement;
}

Metrics BevPoolOp::metrics(const Problem& problem, const Outputs& /*outputs*/) const {
  Metrics metrics{{"points_pooled", 0}, {"cells_filled", 0}};
  for (const int count : pointsPerCell(frustumOf(problem.inputs[2], problem.outputs[0].shape))) {
    if (count == 0) continue;
    metrics["points_pooled"] += count;
    ++metrics["cells_filled"];
  }
  return metrics;
}

std::vector<Exact> BevPoolOp::solve(const Problem& problem, const std::vector<Array>& inputs) const {
  auto answer = blankAnswer(problem);
  const Frustum frustum = frustumOf(inputs[2], problem.outputs[0].shape);
  const auto counts = pointsPerCell(frustum);
  const auto* depth = inputs[0].data<float>();
  const auto* features = inputs[1].data<float>();
  auto* values = answer[0].values.data<double>();
  std::vector<double> sizes(answer[0].values.size());
  for (int point = 0; point < frustum.points(); ++point) {
    const int cell = frustum.cellOf(point);
    if (cell < 0) continue;
    const float* feature = features + frustum.pixelOf(point) * frustum.channels;
    for (int c = 0; c < frustum.channels; ++c) {
      const double term = static_cast<double>(depth[point]) * feature[c];
      values[cell * frustum.channels + c] += term;
      sizes[cell * frustum.channels + c] += std::abs(term);
    }
  }
  auto* tolerances = answer[0].tolerances.data<float>();
  const bool ofIntegers = holdsIntegers(inputs[0]) && holdsIntegers(inputs[1]);
  for (std::size_t i = 0; i < sizes.size(); ++i)
    tolerances[i] =
        static_cast<float>(longSumError(counts[i / frustum.channels], sizes[i], values[i], ofIntegers));
  return answer;
}

// The grid's last row is drawn on top, so that ahead is up.
void BevPoolOp::draw(Maps& maps) const {
  const Shape& shape = maps.output(0).shape();
  const auto map = maps.add("pooled", {1, shape[1], shape[2]});
  maps.fold(0, [&](std::int64_t i) {
    const auto cell = i / shape[3];
    return Maps::Cell{map, 0, shape[1] - 1 - cell / shape[2] % shape[1], cell % shape[2],
                      cell < shape[1] * shape[2]};
  });
  if (const Problem& problem = maps.problem(); maps.onImage() > 0) {
    const double cellMetres = realParam(problem.params, "far") / static_cast<double>(shape[1]);
    maps.annotations.groundPlane = {cellMetres, problem.context.contains("calibration")};
  }
}

}  // namespace ks::bev_pool
