#include "kernels/libtorch/points.h"
#include "kernels/ops/group_points/launchers.h"

namespace ks::group_points {
namespace {

void group(const KsCall& call) {
  const at::Tensor features = toTorch(call.inputs[0]);
  const at::Tensor indices = toTorch(call.inputs[1]);
  const at::Tensor centres = toTorch(call.inputs[2]);
  const at::Tensor grouped = toTorch(call.outputs[0]);
  const at::Tensor rows = flatRows(indices, features.size(1));
  gatherRows(features, rows, grouped);
  if (!centres.defined()) return;
  const at::Tensor missing = rows.eq(indices.size(0) * features.size(1)).view_as(indices).unsqueeze(3);
  grouped.narrow(3, 0, 3).sub_(centres.unsqueeze(2)).masked_fill_(missing, 0);
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [&](const auto& /*args*/) { return runWithTorch(*call, [&] { group(*call); }); });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::group_points
