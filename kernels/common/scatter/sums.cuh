// What the CUDA variants of the scatter-add share.
#pragma once

#include "kernels/common/dense/sums.cuh"
#include "kernels/common/scatter/launchers.h"

namespace ks::scatter {

/// Zeroes float32 sums in the result's layout, calls add(sums) to queue the kernel that accumulates into
/// them, and leaves them in the result.
template <class T, class Add>
KsStatus sumIntoResult(const Args<T>& args, const KsCall& call, Add add) {
  if constexpr (kIsFloat<T>) {
    KS_TRY(zeroSums(args.result, args.resultElements(), streamOf(call)));
    return add(args.result);
  } else {
    if (args.resultElements() > static_cast<std::size_t>(kMaxRows))
      return {KS_UNSUPPORTED, "a 16-bit result has more than 2^30 elements"};
    return sumInto(args.result, static_cast<int>(args.resultElements()), call, add);
  }
}

/// The rows of a strip. Longer strips merge more atomics, but leave fewer threads.
template <int IndicesPerRow>
constexpr int kStripRows = IndicesPerRow == 1 ? 8 : 4;

/// Issues the atomics of a strip of consecutive rows, with one atomic for each run of rows that have the same
/// target. A target of -1 adds nothing.
/// @param stride The number of floats from one point's sums to the next.
template <int Width, int Rows, int IndicesPerRow>
__device__ void addStrip(float* sums, int stride, const Vector<Width> (&values)[Rows],
                         const int (&targets)[Rows][IndicesPerRow],
                         const float (&weights)[Rows][IndicesPerRow]) {
#pragma unroll
  for (int k = 0; k < IndicesPerRow; ++k) {
    Vector<Width> sum{};
#pragma unroll
    for (int i = 0; i < Rows; ++i) {
#pragma unroll
      for (int j = 0; j < Width; ++j) sum.data[j] += weights[i][k] * values[i].data[j];
      if (i + 1 < Rows && targets[i + 1 < Rows ? i + 1 : i][k] == targets[i][k]) continue;
      if (targets[i][k] >= 0) atomicAddVector(sums + (static_cast<std::size_t>(targets[i][k]) * stride), sum);
      sum = {};
    }
  }
}

/// The launcher for `summation=ordered`, and its workspace size.
KsStatus addInOrder(const KsCall& call, Layout layout);
KsStatus orderedWorkspaceSize(const Entries& args, std::size_t* bytes);

}  // namespace ks::scatter
