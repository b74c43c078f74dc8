// The textbook kernel: a thread for each point scans the other cloud. Each direction is a launch.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/chamfer/launchers.h"

namespace ks::chamfer {
namespace {

struct ChamferForwardBasic {
  Direction direction;

  __device__ void operator()(int row, int /*channel*/, std::size_t /*element*/) const {
    const Point* __restrict__ others = direction.points.cloud(direction.cloudOf(row));
    const Point point = direction.queries.points[row];
    float nearest = INFINITY;
    int index = 0;
    for (int i = 0, length = direction.candidates(row); i < length; ++i) {
      const float distance = squaredDistance(others[i], point);
      if (distance < nearest) {
        nearest = distance;
        index = i;
      }
    }
    storeNearest(direction, row, nearest, index);
  }
};

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  for (const Direction& direction : {args.ofPoints, args.ofTargets})
    KS_TRY(forEachElement(direction.rows(), 1, streamOf(*call), ChamferForwardBasic{direction}));
  return kOk;
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::chamfer
