#pragma once

#include "kernels/ops/ms_deform_attn_backward/op.h"

namespace ks::fused_deform_attn_backward {

class FusedAttentionBackwardOp : public ms_deform_attn_backward::AttentionBackwardOp {
 public:
  FusedAttentionBackwardOp();

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override;
  std::vector<TestCase> knownCases() const override;
};

}  // namespace ks::fused_deform_attn_backward
