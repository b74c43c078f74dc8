// The samples of either attention op in float64, with bounds on what float32 arithmetic does to them.
#pragma once

#include "kernels/harness/dense/dense_op.h"
#include "kernels/ops/ms_deform_attn/levels.h"

namespace ks::ms_deform_attn {

/// How far float32 rounding can move a given location along an axis of this size, in pixels.
inline double driftAlong(int size) { return 2 * kEpsilon * (size + 1); }

struct ExactSample {
  double u, v, weight;
  /// What tolerances scale with: the weight's magnitude, or a little more if it may underflow.
  double magnitude;
  /// If the op computes the sample: the weight's relative error, and the drift in pixels beyond `driftAlong`.
  double weightError = 0, extraX = 0, extraY = 0;
  /// How far an offset of 1 moves the location.
  double stepU = 1, stepV = 1;
};

/// Views a problem's ports, which must outlive it.
class ExactSamples : public Layout {
 public:
  /// `ports` start at the value. There are four of ms_deform_attn, and five of fused_deform_attn.
  explicit ExactSamples(std::span<const Array> ports);
  ExactSamples(const ExactSamples&) = delete;
  ExactSamples& operator=(const ExactSamples&) = delete;
  ~ExactSamples() = default;

  /// `level` is the sample's own.
  ExactSample at(int sample, LevelSpan level) const;

 private:
  struct RowSoftmax {
    double largest, sum;
  };

  const float* references_ = nullptr;
  int coordinates_ = 0;
  Array widePositions_, wideScores_;
  const float* positions_;
  const float* scores_;
  std::vector<RowSoftmax> softmaxes_;
};

}  // namespace ks::ms_deform_attn
