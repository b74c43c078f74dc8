// The output rows are divided among threads, and each is one contiguous copy.
#include <algorithm>

#include "kernels/ops/group_points/launchers.h"

namespace ks::group_points {
namespace {

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
#pragma omp parallel for
  for (int row = 0; row < args.rows; ++row) {
    float* result = args.grouped + (static_cast<std::size_t>(row) * args.channels);
    const int source = args.source(row);
    if (source < 0) {
      std::fill_n(result, args.channels, 0.0F);
      continue;
    }
    const float* features = args.featuresOf(source);
    const int centred = args.centres != nullptr ? 3 : 0;
    for (int axis = 0; axis < centred; ++axis) result[axis] = features[axis] - args.centreOf(row)[axis];
    std::copy(features + centred, features + args.channels, result + centred);
  }
  return kOk;
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::group_points
