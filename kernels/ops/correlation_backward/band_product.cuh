// A block's part of the backward pass, as a matrix product on the tensor cores of sm_80 and later.
//
// A view's gradient [channels, pixels] is the other view's features [channels, matches] times a band matrix
// [matches, pixels], whose diagonals are the planes of the volume's gradient. The band is never stored: each
// lane reads its elements of it from those planes, in shared memory.
//
//   block   kPixels consecutive pixels, which may span rows, by 32 channels, 48 disparities at a time
//   warp    16 of those pixels, as 2 x 2 tiles of m16n8k8, with 7 steps of 8 matches for each tile
//   lane    in the result, 4 adjacent pixels of the channels lane / 4, + 8, + 16 and + 24
//
// Alignment: planes of whole aligned 16-byte vectors are staged by cp.async, and all others one element at a
// time.
#pragma once

#include "kernels/common/dense/split_tf32.cuh"
#include "kernels/ops/correlation/cuda_mma.cuh"
#include "kernels/ops/correlation_backward/view.cuh"

namespace ks::correlation_backward::band {

constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarp;
constexpr int kStep = 8;
constexpr int kWarpPixels = 2 * kStep;
constexpr int kPixels = kWarps * kWarpPixels;
constexpr int kTileChannels = 16;
constexpr int kChannels = 2 * kTileChannels;
constexpr int kDisparities = 48;
/// The pixels of the other view that a block's pixels match at those disparities.
constexpr int kWindow = kPixels + kDisparities;
constexpr int kLanePixels = 4;
constexpr int kLaneChannels = kChannels / kStep;

using LaneTile = Vector<kLanePixels>[kLaneChannels];

/// The first of a lane's pixels in the result, counted from the block's first.
__device__ inline int lanePixel() {
  return (warpId() * kWarpPixels) + ((laneId() & 1) * kStep) + ((laneId() & 2) * 2);
}
/// A lane's i-th channel in the result, counted from the block's first.
__device__ inline int laneChannel(int i) { return (i * kStep) + (laneId() / 4); }

/// One channel tile and one range of disparities, in shared memory.
template <class T>
struct alignas(16) Stage {
  static constexpr int kVector = kMaxVectorWidth<T>;
  // The right view reads plane d from d pixels further on. Its rows start at the vector that holds that
  // pixel, so they need one vector more. Both pitches keep the left view's reads free of bank conflicts.
  static constexpr int kGradientPitch = kPixels + kVector;
  static constexpr int kFeaturePitch = kWindow + kStep;

  T gradient[kDisparities][kGradientPitch];
  T features[kChannels][kFeaturePitch];
};

/// Starts copying `rows` rows of `Columns` elements. Row r is the pixels from firstOf(r) on, in plane r.
/// Pixels outside a plane, and the rows from `planes` on, are zero-filled.
template <int Columns, int Rows, int Pitch, class T, class First>
__device__ __forceinline__ void fetchRows(T (&to)[Rows][Pitch], int rows, const T* from, int planes, int area,
                                          bool isAligned, First firstOf) {
  const auto exists = [&](int row, int pixel) { return row < planes && pixel >= 0 && pixel < area; };
  if (!isAligned) {
#pragma unroll 1
    for (int i = threadIdx.x; i < rows * Columns; i += kThreads) {
      const int row = i / Columns;
      const int pixel = firstOf(row) + (i % Columns);
      to[row][i % Columns] = exists(row, pixel) ? from[(row * area) + pixel] : T{};
    }
    return;
  }
  constexpr int kLanes = Columns / kMaxVectorWidth<T>;
  constexpr int kRowsAtOnce = kThreads / kLanes;
  const int column = (threadIdx.x % kLanes) * kMaxVectorWidth<T>;
  if (threadIdx.x >= kLanes * kRowsAtOnce) return;
#pragma unroll
  for (int first = 0; first < Rows; first += kRowsAtOnce) {
    const int row = first + (threadIdx.x / kLanes);
    const int pixel = firstOf(row) + column;
    const bool copies = exists(row, pixel);
    if (row < rows)
      correlation::copyVectorAsync(&to[row][column], from + (copies ? (row * area) + pixel : 0), copies);
  }
}

/// A warp's sums. Of its two tiles of pixels, tile 0 is the one whose matches begin first along the view's
/// direction. A lane's two columns k of a step are the adjacent matches 2 * (lane % 4) and the next.
/// @tparam Normalized Whether each match has a factor, which is its inverse norm.
template <bool Normalized, class T>
class WarpSums {
 public:
  /// Adds the staged products. `matches` is the number of staged disparities at which the lane's pixel of
  /// each tile has a match, and `factors` has one for each column of the staged features.
  /// @tparam Tiles The number of tiles of 16 channels.
  template <int Tiles>
  __device__ __forceinline__ void add(const Stage<T>& stage, const View<T>& view, const int (&matches)[2],
                                      int disparities, const float* factors) {
    const int row = laneId() / 4;
    const int pair = 2 * (laneId() % 4);
    const int firstColumn = (warpId() * kWarpPixels) + pair + (view.isRight ? 0 : kDisparities + kStep);
    const Diagonal diagonals[2] = {{stage, view, pair - row}, {stage, view, pair + 1 - row}};
    const int pixels[2] = {pixelOf(view, 0), pixelOf(view, 1)};
#pragma unroll
    for (int step = 0; step < (kDisparities / kStep) + 2; ++step) {
      if (step == (kDisparities / 2 / kStep) + 2 && disparities <= kDisparities / 2) break;
      const int column = firstColumn + (view.direction() * step * kStep);
      Features features[Tiles];
#pragma unroll
      for (int half = 0; half < 2 * Tiles; ++half) {
        const Vector<2> values = loadWidened<2>(&stage.features[(half * kStep) + row][column]);
        features[half / 2].set(half % 2, values.data[0]);
        features[half / 2].set((half % 2) + 2, values.data[1]);
      }
      const Vector<2> factor = Normalized ? loadWidened<2>(factors + column) : Vector<2>{1, 1};
#pragma unroll
      for (int tile = 0; tile < 2; ++tile) {
        if (step < tile || step - tile > kDisparities / kStep) continue;
        Weights weights;
#pragma unroll
        for (int k = 0; k < 2; ++k)
          weights.set(k, factor.data[k] * diagonals[k].at(step - tile, pixels[tile], matches[tile]));
#pragma unroll
        for (int i = 0; i < Tiles; ++i) sums_[i][tile].addProduct(features[i], weights);
      }
    }
  }

  /// The pixel whose weights this lane reads for a tile, counted from the block's first.
  __device__ static int pixelOf(const View<T>& view, int tile) {
    return (warpId() * kWarpPixels) + ((tile ^ !view.isRight) * kStep) + (laneId() / 4);
  }

  /// Exchanges pairs of pixels between adjacent lanes, so that each has 4 adjacent pixels of one tile.
  __device__ __forceinline__ void collect(const View<T>& view, LaneTile& sums) const {
    const bool isOdd = (laneId() & 1) != 0;
    const bool keepsFirstTile = isOdd != view.isRight;
#pragma unroll
    for (int c = 0; c < kLaneChannels; ++c) {
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        const float first = sums_[c / 2][0][(2 * (c % 2)) + i];
        const float second = sums_[c / 2][1][(2 * (c % 2)) + i];
        const float kept = keepsFirstTile ? first : second;
        const float received = __shfl_xor_sync(kAllLanes, keepsFirstTile ? second : first, 1);
        sums[c].data[i] = isOdd ? received : kept;
        sums[c].data[i + 2] = isOdd ? kept : received;
      }
    }
  }

 private:
  static constexpr bool kSplitsWeights = kIsFloat<T> || Normalized;
  using Features = split_tf32::Fragment<4, kIsFloat<T>>;
  using Weights = split_tf32::Fragment<2, kSplitsWeights>;

  // A lane's element of the band in each step of a tile. Its disparity is `offset` in the first step, and
  // rises by 8 in each. Every load is unconditional, since a branch would keep the steps from overlapping.
  struct Diagonal {
    int offset;
    const T* first;
    // Only one of the first and the last step is inside the band, and both read that one's element.
    const T* edge;

    __device__ Diagonal(const Stage<T>& stage, const View<T>& view, int matchMinusPixel)
        : offset(view.direction() * matchMinusPixel),
          first(&stage.gradient[0][0] + (offset * Stage<T>::kGradientPitch) +
                (offset & (view.isRight * (Stage<T>::kVector - 1)))),
          edge(first + (offset < 0 ? kDisparities * Stage<T>::kGradientPitch : 0)) {}

    __device__ __forceinline__ float at(int step, int pixel, int matches) const {
      const bool isEdge = step == 0 || step == kDisparities / kStep;
      const float value =
          widen(isEdge ? edge[pixel] : first[pixel + (step * kStep * Stage<T>::kGradientPitch)]);
      const bool inBand = (step * kStep < matches - offset) & (step > 0 || offset >= 0);
      return __uint_as_float(__float_as_uint(value) & (inBand ? ~0U : 0U));
    }
  };

  split_tf32::Sums<kSplitsWeights> sums_[2][2];  // by tile of channels, and then of pixels
};

}  // namespace ks::correlation_backward::band
