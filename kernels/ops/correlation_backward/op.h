#pragma once

#include "kernels/harness/dense/backward_op.h"

namespace ks::correlation_backward {

/// What the backward passes of both correlations share.
class FeatureGradientsOp : public BackwardOp {
 public:
  explicit FeatureGradientsOp(std::unique_ptr<Op> forward) : BackwardOp(std::move(forward), {0, 1}) {}

  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;

 protected:
  void draw(Maps& maps) const override;
};

}  // namespace ks::correlation_backward
