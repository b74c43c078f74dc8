// The textbook kernel: a thread for each element of the volume.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/correlation/launchers.h"
#include "kernels/ops/correlation/norms.h"

namespace ks::correlation {
namespace {

// @tparam T The element type: float, Half or BFloat16.
template <bool Normalized, class T>
struct CorrelationForwardBasic {
  Args<T> args;

  __device__ void operator()(int plane, int pixel, std::size_t element) const {
    const int d = plane % args.disparities;
    float sum = 0;
    float leftSquares = 0;
    float rightSquares = 0;
    if (pixel % args.width >= d) {
      int at = ((plane / args.disparities) * args.channels * args.area()) + pixel;
      for (int c = 0; c < args.channels; ++c, at += args.area()) {
        const float left = widen(args.left[at]);
        const float right = widen(args.right[at - d]);
        sum += left * right;
        leftSquares += left * left;
        rightSquares += right * right;
      }
    }
    args.volume[element] = narrow<T>(
        Normalized ? sum * inverseNormOf(leftSquares) * inverseNormOf(rightSquares) : sum * args.scale());
  }
};

template <bool Normalized, class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  return forEachElement(args.groups * args.disparities, args.area(), stream,
                        CorrelationForwardBasic<Normalized, T>{args});
}

template <bool Normalized>
KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run<Normalized>(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch<false>};

}  // namespace ks::correlation

const KsKernel ks::normalized_correlation::kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr,
                                                            correlation::launch<true>};
