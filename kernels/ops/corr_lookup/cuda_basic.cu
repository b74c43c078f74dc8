// The textbook kernel: a thread for each sample, which pools its own two cells.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/corr_lookup/launchers.h"

namespace ks::corr_lookup {
namespace {

// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct CorrLookupForwardBasic {
  Args<T> args;

  __device__ float mean(const T* row, int level, int cell) const {
    if (!args.hasCell(level, cell)) return 0;
    float sum = 0;
    for (int d = cell << level; d < (cell + 1) << level; ++d) sum += widen(row[d]);
    return sum * Sizes::cellWeight(level);
  }

  __device__ void operator()(int plane, int place, std::size_t element) const {
    const int channel = plane / args.taps % args.channels;
    const int itemLevel = plane / args.taps / args.channels;
    const int level = itemLevel % args.levels;
    const int pixel = (itemLevel / args.levels * args.area) + place;
    const T* row = args.volume + args.rowAt(pixel, channel);
    const Window window = args.windowOf(args.coordinates[pixel], level);
    const int cell = window.first + (plane % args.taps);
    args.samples[element] = narrow<T>(window.blend(mean(row, level, cell), mean(row, level, cell + 1)));
  }
};

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  const int planes = args.batch * args.levels * args.channels * args.taps;
  return forEachElement(planes, args.area, stream, CorrLookupForwardBasic<T>{args});
}

KsStatus launch(const KsCall* call) {
  return withCheckedArgs(*call, [&](const auto& args) { return run(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::corr_lookup
