// The textbook kernel: a thread for each element of the volume, which gathers its gradient from each level.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/corr_lookup/launchers.h"

namespace ks::corr_lookup_backward {
namespace {

// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct CorrLookupBackwardBasic {
  Args<T> args;

  __device__ void operator()(int row, int d, std::size_t element) const {
    const int pixel = row / args.channels;
    const int first = args.samplesAt(pixel, row % args.channels);
    float sum = 0;
    for (int level = args.levels - 1; level >= 0; --level) {
      const Window window = args.windowOf(args.coordinates[pixel], level);
      const int slot = (d >> level) - window.first;
      if (slot >= 0 && slot <= args.taps) sum += args.valueGradient(first, level, window, slot);
    }
    args.volumeGradient[element] = narrow<T>(sum);
  }
};

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  const int rows = args.pixels() * args.channels;
  return forEachElement(rows, args.disparities, stream, CorrLookupBackwardBasic<T>{args});
}

KsStatus launch(const KsCall* call) {
  return withCheckedArgs(*call, [&](const auto& args) { return run(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::corr_lookup_backward
