#include "kernels/libtorch/points.h"
#include "kernels/ops/group_points/launchers.h"

namespace ks::group_points {
namespace {

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return runWithTorch(*call, [&] {
    const at::Tensor grouped = toTorch(call->outputs[0]);
    const at::Tensor indices = toTorch(call->inputs[1]);
    const at::Tensor rows = flatRows(indices, args.count);
    gatherRows(toTorch(call->inputs[0]), rows, grouped);
    if (args.centres == nullptr) return;
    const at::Tensor missing = rows.eq(indices.size(0) * args.count).view_as(indices).unsqueeze(3);
    grouped.narrow(3, 0, 3).sub_(toTorch(call->inputs[2]).unsqueeze(2)).masked_fill_(missing, 0);
  });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::group_points
