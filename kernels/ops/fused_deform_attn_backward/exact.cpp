// The chain rule in float64, from the gradients of the locations and weights. Their tolerances pass through
// it by magnitude, and each step adds its own rounding.
#include <cmath>

#include "kernels/ops/fused_deform_attn/op.h"
#include "kernels/ops/fused_deform_attn_backward/op.h"

namespace ks::fused_deform_attn_backward {
namespace {

using ms_deform_attn::ExactSample;
using ms_deform_attn::ExactSamples;

// The elements of an Exact.
struct Bounded {
  explicit Bounded(Exact& exact)
      : values(exact.values.data<double>()), tolerances(exact.tolerances.data<float>()) {}

  void add(int element, double value, double tolerance) const {
    values[element] += value;
    tolerances[element] += static_cast<float>(tolerance);
  }

  double* values;
  float* tolerances;
};

struct Chain {
  const ExactSamples& args;
  const float* offsets;
  int coordinates;
  Bounded ofLocations, ofWeights;
  Bounded ofReferences, ofOffsets, ofLogits;

  ExactSample sampleAt(int sample) const {
    return args.at(sample, findLevel(args, sample / args.points % args.levels));
  }

  void throughSoftmax(int row) const {
    const int first = row * args.rowSamples();
    double mean = 0;
    double meanTolerance = 0;
    for (int i = first; i < first + args.rowSamples(); ++i) {
      const ExactSample sample = sampleAt(i);
      const double rounding =
          std::abs(ofWeights.values[i]) * (sample.weightError + sumError(args.rowSamples()));
      mean += sample.weight * ofWeights.values[i];
      meanTolerance += sample.magnitude * (ofWeights.tolerances[i] + rounding);
    }
    for (int i = first; i < first + args.rowSamples(); ++i) {
      const ExactSample sample = sampleAt(i);
      const double rounding =
          (std::abs(ofWeights.values[i]) + std::abs(mean)) * (sample.weightError + 2 * kEpsilon);
      ofLogits.add(i, sample.weight * (ofWeights.values[i] - mean),
                   sample.magnitude * (ofWeights.tolerances[i] + meanTolerance + rounding));
    }
  }

  void throughLocation(int query, int i) const {
    const ExactSample sample = sampleAt(i);
    const int reference = (query * args.levels + i / args.points % args.levels) * coordinates;
    for (int axis = 0; axis < 2; ++axis) {
      const int at = 2 * i + axis;
      const double gradient = ofLocations.values[at];
      const double tolerance =
          ofLocations.tolerances[at] + std::abs(gradient) * (sample.weightError + 4 * kEpsilon);
      const double step = axis == 0 ? sample.stepU : sample.stepV;
      ofOffsets.add(at, gradient * step, tolerance * std::abs(step));
      const double inSum = tolerance + std::abs(gradient) * sumError(args.heads * args.points);
      ofReferences.add(reference + axis, gradient, inSum);
      if (coordinates == 2) continue;
      const double reach = 0.5 * offsets[at] / args.points;
      ofReferences.add(reference + 2 + axis, gradient * reach, inSum * std::abs(reach));
    }
  }
};

}  // namespace

std::vector<Exact> FusedAttentionBackwardOp::solve(const Problem& problem,
                                                   const std::vector<Array>& inputs) const {
  const auto ports = std::span(inputs).subspan(1);
  const ExactSamples args(ports);
  auto unfused = ms_deform_attn_backward::solveUnfused(args, inputs);
  auto answer = blankAnswer(problem);
  answer[0] = std::move(unfused[0]);
  const Chain chain{.args = args,
                    .offsets = ports[fused_deform_attn::kOffsets].data<float>(),
                    .coordinates = static_cast<int>(ports[fused_deform_attn::kReferences].dim(3)),
                    .ofLocations = Bounded(unfused[1]),
                    .ofWeights = Bounded(unfused[2]),
                    .ofReferences = Bounded(answer[1]),
                    .ofOffsets = Bounded(answer[2]),
                    .ofLogits = Bounded(answer[3])};
#pragma omp parallel for
  for (int query = 0; query < args.batch * args.queries; ++query) {
    for (int row = query * args.heads; row < (query + 1) * args.heads; ++row) {
      chain.throughSoftmax(row);
      for (int i = 0; i < args.rowSamples(); ++i) chain.throughLocation(query, row * args.rowSamples() + i);
    }
  }
  return answer;
}

}  // namespace ks::fused_deform_attn_backward
