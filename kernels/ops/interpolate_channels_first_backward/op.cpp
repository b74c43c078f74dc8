// The kernels are in kernels/common/scatter.
#include "kernels/ops/three_interpolate_backward/op.h"
#include "kernels/common/scatter/launchers.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/channels_first_op.h"

namespace ks::interpolate_channels_first_backward {

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<ChannelsFirstOp<three_interpolate_backward::BackwardOp>>();
  op->kernels = KS_VARIANTS_OF(scatter::channels_first);
  return op;
}

}  // namespace ks::interpolate_channels_first_backward
