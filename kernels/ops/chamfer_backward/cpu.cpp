// A task owns the gradient of one cloud, so no atomics are needed, and every sum is in the order of the
// indices.
#include "kernels/ops/chamfer_backward/launchers.h"

namespace ks::chamfer_backward {
namespace {

void sumCloud(const Matches& outgoing, const Matches& incoming, int cloud) {
  float* sums = outgoing.ownResult;
  for (int row = cloud * outgoing.count; row < (cloud + 1) * outgoing.count; ++row) {
    const int matched = outgoing.match(row);
    for (int axis = 0; axis < 3; ++axis) sums[Matches::offset(row, axis)] = outgoing.term(row, matched, axis);
  }
  for (int row = cloud * incoming.count; row < (cloud + 1) * incoming.count; ++row) {
    const int matched = incoming.match(row);
    if (matched < 0) continue;
    for (int axis = 0; axis < 3; ++axis)
      sums[Matches::offset(matched, axis)] -= incoming.term(row, matched, axis);
  }
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
#pragma omp parallel for collapse(2)
  for (int cloud = 0; cloud < args.ofPoints.batch; ++cloud) {
    for (int side = 0; side < 2; ++side)
      sumCloud(side == 0 ? args.ofPoints : args.ofTargets, side == 0 ? args.ofTargets : args.ofPoints, cloud);
  }
  return kOk;
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::chamfer_backward
