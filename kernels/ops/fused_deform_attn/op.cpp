#include "kernels/ops/fused_deform_attn/op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/fused_deform_attn/launchers.h"
#include "kernels/ops/ms_deform_attn/exact_samples.h"

namespace ks::fused_deform_attn {
namespace {

// The ports of ms_deform_attn that give the same output.
Problem unfused(const Problem& problem) {
  const ms_deform_attn::ExactSamples samples(problem.inputs);
  Array locations(DType::Float32, problem.inputs[kOffsets].shape());
  Array weights(DType::Float32, problem.inputs[kLogits].shape());
  auto* location = locations.data<float>();
  auto* weight = weights.data<float>();
  for (int sample = 0; sample < weights.size(); ++sample) {
    const auto exact = samples.at(sample, findLevel(samples, sample / samples.points % samples.levels));
    *location++ = static_cast<float>(exact.u);
    *location++ = static_cast<float>(exact.v);
    *weight++ = static_cast<float>(exact.weight);
  }
  return {.params = problem.params,
          .inputs = {problem.inputs[kValue], problem.inputs[kShapes], locations, weights},
          .outputs = problem.outputs,
          .context = {}};
}

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<FusedAttentionOp>();
  op->kernels = KS_VARIANTS_OF(fused_deform_attn);
  return op;
}

Array blankReferences(const Problem& plain, std::int64_t coordinates) {
  const Array& weights = plain.inputs[ms_deform_attn::kWeights];
  return {DType::Float32, {weights.dim(0), weights.dim(1), weights.dim(3), coordinates}};
}

Problem fusedAround(Problem plain, Array references) {
  Array offsets = std::move(plain.inputs[ms_deform_attn::kLocations]);
  Array logits = std::move(plain.inputs[ms_deform_attn::kWeights]);
  const auto shapes = plain.inputs[kShapes].values<std::int64_t>();
  const auto heads = logits.dim(2);
  const auto levels = logits.dim(3);
  const auto points = logits.dim(4);
  const auto centres = references.values<float>();
  auto* offset = offsets.data<float>();
  for (std::int64_t group = 0; group < logits.size() / points; ++group) {
    const auto level = group % levels;
    const auto reference = centres.subspan((group / levels / heads * levels + level) * references.dim(3));
    for (std::int64_t i = 0; i < 2 * points; ++i, ++offset) {
      const auto axis = i % 2;
      const float scale = references.dim(3) == 2 ? static_cast<float>(shapes[2 * level + 1 - axis])
                                                 : static_cast<float>(2 * points) / reference[2 + axis];
      *offset = (*offset - reference[axis]) * scale;
    }
  }
  for (float& logit : std::span(logits.data<float>(), logits.size()))
    logit = std::log(std::max(logit, FLT_MIN));
  const DType dtype = plain.inputs[kValue].dtype();
  plain.inputs[kReferences] = std::move(references);
  plain.inputs[kOffsets] = narrowed(offsets, dtype);
  plain.inputs.push_back(narrowed(logits, dtype));
  return plain;
}

Axes FusedAttentionOp::axesOf(const Arrays& input, const Params& params) const {
  Axes axes = AttentionOp::axesOf(input, params);
  axes["R"] = 2;
  return axes;
}

// A query's reference point is its own pixel, so its offsets on the finest level are the negated disparities.
Problem FusedAttentionOp::problem(const Arrays& input, const Params& params) const {
  Problem plain = AttentionOp::problem(input, params);
  Array references = blankReferences(plain, 2);
  const auto height = input.at("left").dim(0);
  const auto width = input.at("left").dim(1);
  auto* reference = references.data<float>();
  for (std::int64_t i = 0; i < references.size() / 2; ++i) {
    const auto pixel = i / references.dim(2);
    const auto row = pixel / width;
    *reference++ = (static_cast<float>(pixel % width) + 0.5F) / static_cast<float>(width);
    *reference++ = (static_cast<float>(row) + 0.5F) / static_cast<float>(height);
  }
  return fusedAround(std::move(plain), std::move(references));
}

Problem FusedAttentionOp::captured(const std::vector<Array>& ports, const Arrays& tensors,
                                   const Params& params) const {
  if (const auto coordinates = ports[kReferences].dim(3); coordinates != 2 && coordinates != 4) {
    throw InputError(fmt::format(
        "the last axis of 'references' must be 2, for points, or 4, for boxes, but is {}", coordinates));
  }
  return inPrecision(AttentionOp::captured(ports, tensors, params), precisionOf(params), {kOffsets, kLogits});
}

StoredArrays FusedAttentionOp::keep(const Problem& problem, const Outputs& outputs, bool full) const {
  return problem.context.contains("left") ? AttentionOp::keep(problem, outputs, full)
                                          : ms_deform_attn::keepCaptured(unfused(problem), outputs, full);
}

}  // namespace ks::fused_deform_attn
