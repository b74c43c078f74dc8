#pragma once

#include "kernels/common/dependent_launch.cuh"

namespace ks {

constexpr int kElementThreads = 256;

/// @tparam Visit A device functor. Its type names the op and the pass in a profiler's list of kernels.
template <class Visit>
__global__ void elementwiseKernel(int rows, int channels, Visit visit) {
  const std::size_t element = (static_cast<std::size_t>(blockIdx.x) * kElementThreads) + threadIdx.x;
  const std::size_t row = element / channels;
  if (row < static_cast<std::size_t>(rows))
    visit(static_cast<int>(row), static_cast<int>(element - (row * channels)), element);
}

/// Launches one thread for each element of a row-major matrix, which calls visit(row, channel, element).
/// Consecutive threads take consecutive elements, so accesses by `element` are coalesced.
/// @tparam IsDependent Whether it is a programmatic dependent launch, so that `visit` must wait.
template <bool IsDependent = false, class Visit>
KsStatus forEachElement(int rows, int channels, cudaStream_t stream, Visit visit) {
  const auto blocks = divideUp<std::size_t>(static_cast<std::size_t>(rows) * channels, kElementThreads);
  if (blocks > INT_MAX) return {KS_UNSUPPORTED, "more than 2^39 elements"};
  if constexpr (IsDependent) {
    return launchProgrammaticDependent(elementwiseKernel<Visit>, {static_cast<int>(blocks), kElementThreads},
                                       stream, rows, channels, visit);
  } else {
    elementwiseKernel<Visit><<<blocks, kElementThreads, 0, stream>>>(rows, channels, visit);
    return launchStatus();
  }
}

}  // namespace ks
