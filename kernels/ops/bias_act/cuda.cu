// The tuned variant. The threads cover a whole number of rows, so each keeps its biases in registers while it
// steps down the matrix. It has all of its 16-byte loads under way before it uses the first.
#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/bias_act/quick.h"

namespace ks::bias_act {
namespace {

constexpr int kThreads = 256;
constexpr int kSteps = 4;

template <Activation Kind, int Width, class T>
__global__ void __launch_bounds__(kThreads) biasActForwardKernel(Args<T> args, int stride) {
  const int first = (blockIdx.x * kThreads + threadIdx.x) * Width;
  if (first >= stride) return;
  const int remaining = args.rows * args.channels - first;
  const Vector<Width> bias = loadWidened<Width>(args.bias + first % args.channels);
  Vector<Width, T> x[kSteps];
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    if (1LL * step * stride < remaining)
      x[step] = *reinterpret_cast<const Vector<Width, T>*>(args.x + first + step * stride);
  }
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    if (1LL * step * stride >= remaining) break;
    Vector<Width> y;
#pragma unroll
    for (int i = 0; i < Width; ++i)
      y.data[i] = fastActivation<Kind>(widen(x[step].data[i]) + bias.data[i]).value;
    storeNarrowed(args.output + first + step * stride, y);
  }
}

template <int Width, class T>
KsStatus launchVectors(const Args<T>& args, cudaStream_t stream) {
  const int stride = divideUp(args.rows, kSteps) * args.channels;
  return withActivation(args.activation, [&](auto kind) {
    biasActForwardKernel<decltype(kind)::value, Width>
        <<<divideUp(stride / Width, kThreads), kThreads, 0, stream>>>(args, stride);
    return launchStatus();
  });
}

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  return canVectorise<kMaxVectorWidth<T>>(args.channels, args.x, args.bias, args.output)
             ? launchVectors<kMaxVectorWidth<T>>(args, stream)
             : launchVectors<1>(args, stream);
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::bias_act
