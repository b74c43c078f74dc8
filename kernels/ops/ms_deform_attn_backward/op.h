#pragma once

#include "kernels/harness/dense/backward_op.h"

namespace ks::ms_deform_attn_backward {

class AttentionBackwardOp : public BackwardOp {
 public:
  AttentionBackwardOp();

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
};

}  // namespace ks::ms_deform_attn_backward
