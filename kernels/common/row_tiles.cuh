// The store loop of kernels that write a matrix row by row: group_points and three_interpolate.
//
// A block takes a tile of whole rows, and treats it as one flat array of vectors. Its stores are therefore
// coalesced for any number of channels.
//
//   block   up to 512 consecutive rows
//   warp    32 consecutive vectors at a time, which may span rows
//   lane    every 256th vector of the tile, with kTileInFlight loads in flight
//
// `Width` is the number of elements in a vector, which `withRowWidth` chooses.
#pragma once

#include <algorithm>

#include "kernels/common/device.cuh"
#include "kernels/common/vector.cuh"

namespace ks {

constexpr int kTileThreads = 256;
constexpr int kMaxTileRows = 512;
// The number of vectors that a thread loads before it stores any, to hide the latency of the loads.
template <int Width>
constexpr int kTileInFlight = Width == 1 ? 8 : 4;

/// Calls `launch` with the widest vector for which the rows of both matrices are aligned, as a
/// std::integral_constant: 8 elements of 16 bits, 4 elements, or 1.
template <class T, class Launch>
KsStatus withRowWidth(int channels, const T* from, const T* to, Launch launch) {
  if constexpr (sizeof(T) == 2) {
    if (canVectorise<8>(channels, from, to)) return launch(std::integral_constant<int, 8>());
  }
  if (canVectorise<4>(channels, from, to)) return launch(std::integral_constant<int, 4>());
  return launch(std::integral_constant<int, 1>());
}

struct RowTiles {
  int vectors;                    ///< in a row
  int rows;                       ///< in a tile
  unsigned long long reciprocal;  ///< 2^32 / vectors, rounded up, for `rowOf`

  /// Sizes a tile for `iterations` of the loop in `fill`, or smaller if that would leave SMs idle.
  template <int Width>
  KsStatus plan(int allRows, int channels, int iterations) {
    DeviceLimits limits;
    KS_TRY(deviceLimits(&limits));
    vectors = channels / Width;
    const int rowsToFillGpu = std::max(kTileThreads / vectors, allRows / (8 * limits.smCount));
    rows = std::clamp(std::min((iterations * kTileInFlight<Width> * kTileThreads) / vectors, rowsToFillGpu),
                      1, kMaxTileRows);
    reciprocal = rows == 1 ? 0 : ((1ULL << 32) / vectors) + 1;
    return kOk;
  }

  /// item / vectors as a multiplication and a shift, which is exact for the small indices within a tile.
  __device__ int rowOf(int item) const { return (static_cast<unsigned>(item) * reciprocal) >> 32; }

  /// Stores make(row, vector) for each vector of the tile's first `count` rows.
  template <int Width, class T, class Make>
  __device__ void fill(T* tile, int count, Make make) const {
    const int items = count * vectors;
    if (items <= 2 * kTileThreads) {  // There are too few vectors to batch the loads.
      for (int item = threadIdx.x; item < items; item += kTileThreads) {
        storeStreaming(tile + (item * Width), make(rowOf(item), item - (rowOf(item) * vectors)));
      }
      return;
    }
    for (int base = threadIdx.x; base < items; base += kTileInFlight<Width> * kTileThreads) {
      Vector<Width, T> values[kTileInFlight<Width>];
#pragma unroll
      for (int i = 0; i < kTileInFlight<Width>; ++i) {
        const int item = min(base + (i * kTileThreads), items - 1);
        values[i] = make(rowOf(item), item - (rowOf(item) * vectors));
      }
#pragma unroll
      for (int i = 0; i < kTileInFlight<Width>; ++i) {
        const int item = base + (i * kTileThreads);
        if (item < items) storeStreaming(tile + (item * Width), values[i]);
      }
    }
  }
};

}  // namespace ks
