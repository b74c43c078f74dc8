// Outputs that are accumulated with atomics: zero the float32 sums, add to them, and convert them to the
// output's type. On sm_90 and later the kernel that adds is a programmatic dependent launch, so it loads its
// inputs while the sums are still being zeroed.
#pragma once

#include "kernels/common/dense/elements.cuh"
#include "kernels/common/dependent_launch.cuh"

namespace ks {

KsStatus zeroSums(float* sums, std::size_t count, cudaStream_t stream);

/// Rounds the float32 sums to the output's type, with one thread for each vector.
/// @tparam Width The number of elements in one vector access: 4 if the tensors are aligned for it, or else 1.
/// @tparam T The output's element type: Half or BFloat16.
template <int Width, class T>
__global__ void convertSumsKernel(const float* sums, T* output, int vectors) {
  const int vector = (blockIdx.x * kElementThreads) + threadIdx.x;
  if (vector < vectors) storeNarrowed(output + (vector * Width), loadWidened<Width>(sums + (vector * Width)));
}

/// Zeroes `count` float32 sums, calls add(sums) to queue the kernels that accumulate into them, and leaves
/// the result in `output`. A 16-bit output is accumulated in the workspace, whose alignment `sumsFor` checks.
template <class T, class Add>
KsStatus sumInto(T* output, int count, const KsCall& call, Add add) {
  const cudaStream_t stream = streamOf(call);
  float* sums = nullptr;
  KS_TRY(sumsFor(output, count, call, &sums));
  KS_TRY(zeroSums(sums, count, stream));
  KS_TRY(add(sums));
  if constexpr (!kIsFloat<T>) {
    if (canVectorise<4>(count, output)) {
      convertSumsKernel<4>
          <<<divideUp(count / 4, kElementThreads), kElementThreads, 0, stream>>>(sums, output, count / 4);
    } else {
      convertSumsKernel<1>
          <<<divideUp(count, kElementThreads), kElementThreads, 0, stream>>>(sums, output, count);
    }
  }
  return launchStatus();
}

}  // namespace ks
