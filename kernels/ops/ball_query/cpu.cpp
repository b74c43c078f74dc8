#include "kernels/common/points/kd_search.h"
#include "kernels/ops/ball_query/launchers.h"

namespace ks::ball_query {

KsStatus searchOnCpu(const Args& args, const KsCall& call) { return kdSearch(args, call); }

const KsKernel kCpuKernel = kdSearchKernel<Args, unpack>();

}  // namespace ks::ball_query
