#pragma once

#include "kernels/common/device.cuh"
#include "kernels/ops/fps/launchers.h"

namespace ks::fps {

/// Sampling in parallel rounds, for large clouds. The workspace is under 88 bytes a point, plus a constant.
KsStatus roundsWorkspaceSize(const Args& args, std::size_t* bytes);
KsStatus launchRounds(const Args& args, const KsCall& call);

}  // namespace ks::fps
