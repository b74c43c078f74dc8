// The textbook kernel: one atomic for each channel of each index.
#include "kernels/common/each_element.cuh"
#include "kernels/common/scatter/launchers.h"

namespace ks::scatter {
namespace {

struct ScatterBackwardBasic {
  Args args;

  __device__ void operator()(int row, int channel, std::size_t element) const {
    const float value = args.gradient[element];
    for (int entry = row * args.indicesPerRow; entry < (row + 1) * args.indicesPerRow; ++entry) {
      const int target = args.target(entry);
      if (target >= 0) atomicAdd(args.sumsOf(target) + channel, args.weight(entry) * value);
    }
  }
};

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  if (args.ordered) return {KS_UNSUPPORTED, "the textbook kernel adds with atomics only"};
  KS_TRY(status(cudaMemsetAsync(args.sums, 0, args.sumBytes(), streamOf(*call))));
  return forEachElement(args.entries() / args.indicesPerRow, args.channels, streamOf(*call),
                        ScatterBackwardBasic{args});
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::scatter
