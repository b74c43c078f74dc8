// The textbook kernel: a thread for each element of the volume.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/correlation/launchers.h"

namespace ks::correlation {
namespace {

// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct CorrelationForwardBasic {
  Args<T> args;

  __device__ void operator()(int plane, int pixel, std::size_t element) const {
    const int d = plane % args.disparities;
    float sum = 0;
    if (pixel % args.width >= d) {
      int at = ((plane / args.disparities) * args.channels * args.area()) + pixel;
      for (int c = 0; c < args.channels; ++c, at += args.area())
        sum += widen(args.left[at]) * widen(args.right[at - d]);
    }
    args.volume[element] = narrow<T>(sum * args.scale());
  }
};

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  return forEachElement(args.groups * args.disparities, args.area(), stream,
                        CorrelationForwardBasic<T>{args});
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::correlation
