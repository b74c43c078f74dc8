#pragma once

#include "kernels/harness/dense/backward_op.h"
#include "kernels/ops/ms_deform_attn/exact_samples.h"

namespace ks::ms_deform_attn_backward {

class AttentionBackwardOp : public BackwardOp {
 public:
  using BackwardOp::BackwardOp;

  Params resolve(const Arrays& input, Params params) const override;
  /// The gradient is that of the squared difference between the warped view's colours and the left image's.
  Problem problem(const Arrays& input, const Params& params) const override;
  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  std::size_t minTrafficBytes(const Problem& problem) const override;
  std::vector<TestCase> edgeCases() const override;

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override;
  void draw(Maps& maps) const override;
  /// The edge cases whose answers are known.
  virtual std::vector<TestCase> knownCases() const;
};

/// The gradients of the value, the locations and the weights. `inputs` are those of either backward op, as
/// float32, and `args` views them.
std::vector<Exact> solveUnfused(const ms_deform_attn::ExactSamples& args, const std::vector<Array>& inputs);

}  // namespace ks::ms_deform_attn_backward
