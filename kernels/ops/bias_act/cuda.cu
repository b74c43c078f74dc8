// The tuned bias and activation, which is bound by memory bandwidth.
//
// The grid covers a whole number of rows, about half of the matrix. A thread therefore meets the same
// channels at both of its steps, and loads its biases only once. It issues both loads before it uses the
// first, to keep enough bytes in flight. The activations have no branch (quick.h).
//
//   block   256 consecutive vectors in each half of the rows
//   warp    32 consecutive vectors, so its loads and stores are coalesced
//   lane    Width adjacent channels of 2 rows, which are `stride` elements apart
//
// Alignment: `run` chooses 16-byte vectors only if the rows of x, the bias and the output are aligned for
// them.
#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/bias_act/quick.h"

namespace ks::bias_act {
namespace {

constexpr int kThreads = 256;
constexpr int kSteps = 2;

// @tparam Kind The activation.
// @tparam Width The number of elements in one vector access: 16 bytes' worth, or else 1.
// @tparam T The element type: float, Half or BFloat16.
template <Activation Kind, int Width, class T>
__global__ void __launch_bounds__(kThreads) biasActForwardKernel(Args<T> args, int stride) {
  const int first = ((blockIdx.x * kThreads) + threadIdx.x) * Width;
  if (first >= stride) return;
  const int remaining = (args.rows * args.channels) - first;
  const Vector<Width> bias = loadWidened<Width>(args.bias + (first % args.channels));
  Vector<Width, T> x[kSteps];
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    if (1LL * step * stride < remaining)
      x[step] = *reinterpret_cast<const Vector<Width, T>*>(args.x + first + (step * stride));
  }
#pragma unroll
  for (int step = 0; step < kSteps; ++step) {
    if (1LL * step * stride >= remaining) break;
    Vector<Width> y;
#pragma unroll
    for (int i = 0; i < Width; ++i)
      y.data[i] = fastActivation<Kind>(widen(x[step].data[i]) + bias.data[i]).value;
    storeNarrowed(args.output + first + (step * stride), y);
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
