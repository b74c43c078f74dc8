#include "kernels/common/points/kd_search.h"
#include "kernels/ops/knn/launchers.h"

namespace ks::knn {

KsStatus searchOnCpu(const Args& args, const KsCall& call) { return kdSearch(args, call); }

const KsKernel kCpuKernel = kdSearchKernel<Args, unpack>();

}  // namespace ks::knn
