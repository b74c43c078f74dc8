// The norms of pixels' features, for the CUDA kernels of the normalised correlation.
#pragma once

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/correlation/norms.h"

namespace ks::correlation {

/// The sum of squares of one pixel, whose channels are `stride` elements apart.
template <class T>
__device__ __forceinline__ float sumOfSquares(const T* first, int channels, int stride) {
  float squares = 0;
#pragma unroll 16
  for (int c = 0; c < channels; ++c) {
    const float value = widen(first[c * stride]);
    squares = fmaf(value, value, squares);
  }
  return squares;
}

/// Adds a stage's squares to `norms`, in shared memory, which has a float for each of the stage's columns.
/// The last stage leaves the inverse norms there. A thread always takes the same columns, so the block needs
/// a barrier only after that stage.
/// @tparam Width The adjacent columns that a thread takes at once.
/// @tparam Channels The number of rows in a stage.
template <int Width, int Channels, class T>
__device__ __forceinline__ void addSquares(const T* stage, int columns, int pitch, bool isFirst, bool isLast,
                                           float* norms) {
#pragma unroll 1
  for (int column = threadIdx.x * Width; column < columns; column += blockDim.x * Width) {
    Vector<Width> squares{};
    if (!isFirst) squares = loadWidened<Width>(norms + column);
#pragma unroll
    for (int c = 0; c < Channels; ++c) {
      const Vector<Width> values = loadWidened<Width>(stage + (c * pitch) + column);
#pragma unroll
      for (int i = 0; i < Width; ++i) squares.data[i] = fmaf(values.data[i], values.data[i], squares.data[i]);
    }
    if (isLast) {
#pragma unroll
      for (float& value : squares.data) value = inverseNormOf(value);
    }
    storeNarrowed(norms + column, squares);
  }
}

}  // namespace ks::correlation
