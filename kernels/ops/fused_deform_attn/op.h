#pragma once

#include "kernels/ops/ms_deform_attn/op.h"

namespace ks::fused_deform_attn {

enum Port : std::uint8_t { kValue, kShapes, kReferences, kOffsets, kLogits };

/// Its problems are those of ms_deform_attn, with each location split into a reference and an offset, and
/// each weight given by its logarithm.
class FusedAttentionOp : public ms_deform_attn::AttentionOp {
 public:
  Axes axesOf(const Arrays& input, const Params& params) const override;
  Problem problem(const Arrays& input, const Params& params) const override;
  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  Problem workload(const std::string& name, const Arrays& sweep) const override;
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override;
  std::vector<TestCase> edgeCases() const override;
  std::vector<TestCase> stressCases() const override;
  std::vector<LargeCase> largeCases() const override;
  Problem randomCase(std::uint64_t seed) const override;
};

std::unique_ptr<Op> makeOp();

/// A problem of ms_deform_attn as one of this op, with these references [B,Q,L,R]. The offsets and logits are
/// rounded to the value's type. The elements of its locations and weights are overwritten.
Problem fusedAround(Problem plain, Array references);
/// Zeros, as the references of a problem of ms_deform_attn.
Array blankReferences(const Problem& plain, std::int64_t coordinates);

}  // namespace ks::fused_deform_attn
