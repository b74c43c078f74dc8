#include "kernels/common/points/kd_search.h"
#include "kernels/ops/knn/launchers.h"

namespace ks::knn {

const KsKernel kCpuKernel = kdSearchKernel<Args, unpack>();

}  // namespace ks::knn
