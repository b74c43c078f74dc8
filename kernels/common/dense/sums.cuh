// Outputs that are accumulated with atomics: zero the float32 sums, add to them, and convert them to the
// output's type. On sm_90 and later the last two are programmatic dependent launches. So the kernel that adds
// loads its inputs while the sums are still being zeroed, and the conversion starts without a gap.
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
  gridDependencySync();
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
  if constexpr (kIsFloat<T>) {
    return launchStatus();
  } else {
    const bool isWide = canVectorise<4>(count, output);
    const int vectors = isWide ? count / 4 : count;
    return launchProgrammaticDependent(isWide ? convertSumsKernel<4, T> : convertSumsKernel<1, T>,
                                       {divideUp(vectors, kElementThreads), kElementThreads}, stream,
                                       static_cast<const float*>(sums), output, vectors);
  }
}

}  // namespace ks
