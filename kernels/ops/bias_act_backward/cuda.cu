// The tuned backward pass of bias and activation: an elementwise product, fused with a sum over the rows.
//
// The grid covers `stripes` whole rows, and strides down the matrix. As in the forward pass a thread always
// meets the same channels, so it keeps their biases and their partial sums in registers. A second kernel adds
// the partial sums in a fixed order. Without atomics, the result is repeatable on GPUs with the same SM
// count.
//
//           biasActBackwardKernel                        biasActBackwardReduceKernel
//   block   256 consecutive vectors of `stripes` rows    8 channels, which are one sector, of all stripes
//   warp    32 consecutive vectors: coalesced accesses   those channels of 4 consecutive stripes at a time
//   lane    Width channels of every stripes-th row       one channel of every 64th stripe
//
// Alignment: `run` chooses 16-byte vectors only if the rows of all four tensors are aligned for them. The
// partial sums are stored as vectors too, in the workspace, whose alignment workspaceOf checks.
#include <algorithm>

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/bias_act/quick.h"

namespace ks::bias_act_backward {
namespace {

constexpr int kThreads = 256;
constexpr int kSteps = 2;
// With four loads in flight per thread, this many threads saturate the memory bandwidth. They also fit on an
// SM of every supported GPU, so the grid runs as one wave.
constexpr int kThreadsPerSm = 768;
constexpr int kSumColumns = 8;
constexpr int kSumRows = 64;

// @tparam Kind The activation.
// @tparam Width The number of elements in one vector access: 16 bytes' worth, or else 1.
// @tparam T The element type: float, Half or BFloat16.
template <bias_act::Activation Kind, int Width, class T>
__global__ void __launch_bounds__(kThreads, kThreadsPerSm / kThreads)
    biasActBackwardKernel(Args<T> args, int stride, float* partialSums) {
  using Stored = Vector<Width, T>;
  const int first = ((blockIdx.x * kThreads) + threadIdx.x) * Width;
  if (first >= stride) return;
  const long long count = args.rows * args.channels;
  const Vector<Width> bias = loadWidened<Width>(args.bias + (first % args.channels));
  Vector<Width> sums{};
  for (long long at = first; at < count; at += 1LL * kSteps * stride) {
    Stored x[kSteps], gradient[kSteps];
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      if (at + (step * stride) >= count) break;
      x[step] = *reinterpret_cast<const Stored*>(args.x + at + (step * stride));
      gradient[step] = *reinterpret_cast<const Stored*>(args.gradient + at + (step * stride));
    }
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      if (at + (step * stride) >= count) break;
      Vector<Width> terms;
#pragma unroll
      for (int i = 0; i < Width; ++i) {
        terms.data[i] = widen(gradient[step].data[i]) *
                        bias_act::fastActivation<Kind>(widen(x[step].data[i]) + bias.data[i]).slope;
        sums.data[i] += terms.data[i];
      }
      storeNarrowed(args.output + at + (step * stride), terms);
    }
  }
  storeNarrowed(partialSums + first, sums);
}

// @tparam T The element type: float, Half or BFloat16.
template <class T>
__global__ void __launch_bounds__(kSumColumns* kSumRows)
    biasActBackwardReduceKernel(const float* partialSums, int stripes, int channels, T* output) {
  __shared__ float sums[kSumRows][kSumColumns];
  const int column = threadIdx.x % kSumColumns;
  const int row = threadIdx.x / kSumColumns;
  const int channel = (blockIdx.x * kSumColumns) + column;
  float sum = 0;
#pragma unroll 8
  for (int stripe = row; stripe < (channel < channels ? stripes : 0); stripe += kSumRows)
    sum += partialSums[(stripe * channels) + channel];
  sums[row][column] = sum;
  __syncthreads();
  if (row > 0 || channel >= channels) return;
  for (int other = 1; other < kSumRows; ++other) sum += sums[other][column];
  output[channel] = narrow<T>(sum);
}

// Chooses the number of rows that the grid covers. It must not depend on the tensors' alignment, because the
// workspace is sized before they have addresses.
template <class T>
KsStatus stripesFor(const Args<T>& args, int* stripes) {
  DeviceLimits limits;
  KS_TRY(deviceLimits(&limits));
  const int vectors =
      args.channels % kMaxVectorWidth<T> == 0 ? args.channels / kMaxVectorWidth<T> : args.channels;
  *stripes = std::clamp((limits.smCount * kThreadsPerSm) / vectors, 1, divideUp(args.rows, kSteps));
  return kOk;
}

template <int Width, class T>
KsStatus launchVectors(const Args<T>& args, const KsCall& call) {
  int stripes = 0;
  KS_TRY(stripesFor(args, &stripes));
  const int stride = stripes * args.channels;
  float* partialSums = nullptr;
  KS_TRY(workspaceOf(call, stride, &partialSums));
  const cudaStream_t stream = streamOf(call);
  return bias_act::withActivation(args.activation, [&](auto kind) {
    biasActBackwardKernel<decltype(kind)::value, Width>
        <<<divideUp(stride / Width, kThreads), kThreads, 0, stream>>>(args, stride, partialSums);
    biasActBackwardReduceKernel<<<divideUp(args.channels, kSumColumns), kSumColumns * kSumRows, 0, stream>>>(
        partialSums, stripes, args.channels, args.biasGradient);
    return launchStatus();
  });
}

template <class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  return canVectorise<kMaxVectorWidth<T>>(args.channels, args.gradient, args.x, args.bias, args.output)
             ? launchVectors<kMaxVectorWidth<T>>(args, call)
             : launchVectors<1>(args, call);
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  return withArgs<Args>(*call, [&](const auto& args) {
    int stripes = 0;
    KS_TRY(stripesFor(args, &stripes));
    *bytes = sizeof(float) * stripes * args.channels;
    return kOk;
  });
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, *call); });
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, workspaceSize, launch};

}  // namespace ks::bias_act_backward
