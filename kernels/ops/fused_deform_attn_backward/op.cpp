#include "kernels/ops/fused_deform_attn_backward/op.h"

#include "kernels/harness/variants.h"
#include "kernels/ops/fused_deform_attn/op.h"
#include "kernels/ops/fused_deform_attn_backward/launchers.h"

namespace ks::fused_deform_attn_backward {

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<FusedAttentionBackwardOp>();
  op->kernels = KS_VARIANTS_OF(fused_deform_attn_backward);
  return op;
}

FusedAttentionBackwardOp::FusedAttentionBackwardOp()
    : AttentionBackwardOp(fused_deform_attn::makeOp(),
                          {fused_deform_attn::kValue, fused_deform_attn::kReferences,
                           fused_deform_attn::kOffsets, fused_deform_attn::kLogits}) {}

std::vector<TestCase> FusedAttentionBackwardOp::knownCases() const {
  return {
      knownCase("between_pixels", {4, 8}, {{5.5, 2.5, 2.5, 1.5}, {8, 16, 16, 32}, {4, 8, 8, 16}, {0, 0}})};
}

}  // namespace ks::fused_deform_attn_backward
