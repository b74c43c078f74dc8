#pragma once

#include "kernels/ops/scatter_op.h"

namespace ks::three_interpolate_backward {

class BackwardOp : public scatter::ScatterOp {
 public:
  BackwardOp() : ScatterOp(/*weighted=*/true) {}

 protected:
  Variation variation(const std::string& workload) const override;
  void checkParams(const Params& params) const override;
  Problem problemOn(const Batch& clouds, const Params& params) const override;
};

std::unique_ptr<Op> makeOp();

}  // namespace ks::three_interpolate_backward
