#include "kernels/common/points/kd_search.h"
#include "kernels/ops/chamfer/launchers.h"

namespace ks::chamfer {
namespace {

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return sizeForBothSearches(args, kdSearchWorkspaceSize, bytes);
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  for (const Direction& direction : {args.ofPoints, args.ofTargets}) {
    KS_TRY(kdSearch(direction, *call));
    for (int row = 0; row < direction.rows(); ++row) amendNearest(direction, row);
  }
  return kOk;
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, workspaceSize, launch};

}  // namespace ks::chamfer
