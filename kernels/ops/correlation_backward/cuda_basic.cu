// The textbook kernel: a thread for each element of the features, which gathers both of its gradients.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/correlation/launchers.h"

namespace ks::correlation_backward {
namespace {

// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct CorrelationBackwardBasic {
  Args<T> args;

  __device__ void operator()(int plane, int pixel, std::size_t element) const {
    const int x = pixel % args.width;
    int at = ((plane / args.channels) * args.disparities * args.area()) + pixel;
    float left = 0;
    float right = 0;
    for (int d = 0; d < args.disparities; ++d, at += args.area()) {
      if (x >= d) left += widen(args.gradient[at]) * widen(args.right[element - d]);
      if (x + d < args.width) right += widen(args.gradient[at + d]) * widen(args.left[element + d]);
    }
    args.leftGradient[element] = narrow<T>(left * args.scale());
    args.rightGradient[element] = narrow<T>(right * args.scale());
  }
};

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  return forEachElement(args.groups * args.channels, args.area(), stream, CorrelationBackwardBasic<T>{args});
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::correlation_backward
