// Kernels that move rows of channels. A block takes some whole rows and walks them as one flat run of
// vectors, so that its accesses are coalesced whatever the channel count.
#pragma once

#include <algorithm>

#include "kernels/common/device.cuh"
#include "kernels/common/vector.cuh"

namespace ks {

constexpr int kTileThreads = 256;
constexpr int kMaxTileRows = 512;
// Vectors that a thread loads before it stores any.
template <int Width>
constexpr int kTileInFlight = Width == 1 ? 8 : 4;

struct RowTiles {
  int vectors;  ///< in a row
  int rows;     ///< in a tile
  unsigned long long reciprocal;

  /// Two rounds of loads a tile, or smaller tiles where those would leave multiprocessors idle.
  template <int Width>
  KsStatus plan(int allRows, int channels) {
    DeviceLimits limits;
    KS_TRY(deviceLimits(&limits));
    vectors = channels / Width;
    const int rowsToFillGpu = std::max(kTileThreads / vectors, allRows / (8 * limits.smCount));
    rows = std::clamp(std::min(2 * kTileInFlight<Width> * kTileThreads / vectors, rowsToFillGpu), 1,
                      kMaxTileRows);
    reciprocal = rows == 1 ? 0 : (1ULL << 32) / vectors + 1;
    return kOk;
  }

  /// A division by `vectors`, exact for the few items of a tile.
  __device__ int rowOf(int item) const { return static_cast<unsigned>(item) * reciprocal >> 32; }

  /// Stores make(row, vector) for each vector of the tile's first `count` rows.
  template <int Width, class Make>
  __device__ void fill(float* tile, int count, Make make) const {
    const int items = count * vectors;
    if (items <= 2 * kTileThreads) {  // too few for a round of loads
      for (int item = threadIdx.x; item < items; item += kTileThreads) {
        storeStreaming(tile + item * Width, make(rowOf(item), item - rowOf(item) * vectors));
      }
      return;
    }
    for (int base = threadIdx.x; base < items; base += kTileInFlight<Width> * kTileThreads) {
      Vector<Width> values[kTileInFlight<Width>];
#pragma unroll
      for (int i = 0; i < kTileInFlight<Width>; ++i) {
        const int item = min(base + i * kTileThreads, items - 1);
        values[i] = make(rowOf(item), item - rowOf(item) * vectors);
      }
#pragma unroll
      for (int i = 0; i < kTileInFlight<Width>; ++i) {
        const int item = base + i * kTileThreads;
        if (item < items) storeStreaming(tile + item * Width, values[i]);
      }
    }
  }
};

}  // namespace ks
