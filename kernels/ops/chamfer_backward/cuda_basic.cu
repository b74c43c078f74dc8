// The textbook kernel: a thread for each point adds its term to both cleared gradients with atomics. Each
// direction is a launch.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/chamfer_backward/launchers.h"

namespace ks::chamfer_backward {
namespace {

struct ChamferBackwardBasic {
  Matches matches;

  __device__ void operator()(int row, int /*channel*/, std::size_t /*element*/) const {
    const int matched = matches.match(row);
    if (matched < 0) return;
    for (int axis = 0; axis < 3; ++axis) {
      const float term = matches.term(row, matched, axis);
      atomicAdd(matches.ownResult + Matches::offset(row, axis), term);
      atomicAdd(matches.otherResult + Matches::offset(matched, axis), -term);
    }
  }
};

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  if (args.ordered) return {KS_UNSUPPORTED, "the textbook kernel adds with atomics only"};
  const cudaStream_t stream = streamOf(*call);
  for (const Matches& matches : {args.ofPoints, args.ofTargets})
    KS_TRY(status(cudaMemsetAsync(matches.ownResult, 0, sizeof(Point) * matches.rows(), stream)));
  for (const Matches& matches : {args.ofPoints, args.ofTargets})
    KS_TRY(forEachElement(matches.rows(), 1, stream, ChamferBackwardBasic{matches}));
  return kOk;
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::chamfer_backward
