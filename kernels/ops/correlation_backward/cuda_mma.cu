// The backward pass of both correlations on tensor cores. band_product.cuh has the product and its layout.
//
// A block takes one view. In the plain correlation it takes a few tiles of 32 channels, and writes their
// sums. In the normalised one the sums are the gradient of the unit vectors, and `Projection` needs their dot
// product with all of a pixel's channels. So a block takes the whole group, and if that is more than one
// tile, it computes all but the last twice.
#include "kernels/ops/correlation/cuda_mma.cuh"

#include <algorithm>

#include "kernels/common/dense/packed_vector.cuh"
#include "kernels/ops/correlation/norms.cuh"
#include "kernels/ops/correlation_backward/band_product.cuh"

namespace ks::correlation_backward {
namespace {

using namespace band;

// A shorter float32 sum has a tolerance that is too near the error of the split into TF32.
constexpr int kMinFloatDisparities = 16;

// Two tiles of channels share one staging of the gradient.
constexpr int kPlainBlockChannels = 2 * kChannels;

struct Grid {
  int pixelTiles, channelBlocks, blockChannels;
  int reach;  // the disparities that have any match, rounded up to whole stages
  bool isAligned;
};

template <bool Normalized, class T>
class Block {
 public:
  // The grid is groups by tiles of pixels by blocks of channels by the two views, of which the last varies
  // fastest.
  __device__ Block(const Args<T>& args, const Grid& grid, Stage<T>& stage, float* inverseNorms)
      : view_(args, blockIdx.x / 2 / grid.channelBlocks / grid.pixelTiles, blockIdx.x % 2 != 0),
        grid_(grid),
        first_(((blockIdx.x / 2 / grid.channelBlocks) % grid.pixelTiles) * kPixels),
        stage_(stage),
        inverseNorms_(inverseNorms) {}

  __device__ __forceinline__ void writePlain() {
    const int first = ((blockIdx.x / 2) % grid_.channelBlocks) * grid_.blockChannels;
    const float scale = view_.scale();
#pragma unroll 1
    for (int channel = first; channel < min(first + grid_.blockChannels, view_.channels);
         channel += kChannels) {
      LaneTile sums;
      sum(channel, channel == first, sums);
      store(channel, [&](int c, int i) { return scale * sums[c].data[i]; });
    }
  }

  __device__ __forceinline__ void writeNormalized() {
    if (!isOneStage()) findNormsInGlobalMemory();
    const int tiles = divideUp(view_.channels, kChannels);
    float squares[kLanePixels] = {};
    float dots[kLanePixels] = {};
#pragma unroll 1
    for (int step = 0; step < (2 * tiles) - 1; ++step) {
      const int channel = (step < tiles ? step : step - tiles) * kChannels;
      PackedTile packed;
      loadOwn(channel, packed);
      LaneTile sums, own;
      sum(channel, step == 0, sums);
#pragma unroll
      for (int c = 0; c < kLaneChannels; ++c) own[c] = packed[c].values();
#pragma unroll
      for (int i = 0; i < kLanePixels; ++i) {
        if (step >= tiles) break;
#pragma unroll
        for (int c = 0; c < kLaneChannels; ++c) {
          squares[i] = fmaf(own[c].data[i], own[c].data[i], squares[i]);
          dots[i] = fmaf(own[c].data[i], sums[c].data[i], dots[i]);
        }
      }
      if (step < tiles - 1) continue;
#pragma unroll
      for (int lanes = 4; lanes < kWarp; lanes *= 2) {
        if (step >= tiles) break;
#pragma unroll
        for (int i = 0; i < kLanePixels; ++i) {
          squares[i] += __shfl_xor_sync(kAllLanes, squares[i], lanes);
          dots[i] += __shfl_xor_sync(kAllLanes, dots[i], lanes);
        }
      }
      correlation::Projection projections[kLanePixels];
#pragma unroll
      for (int i = 0; i < kLanePixels; ++i) projections[i] = correlation::Projection::of(squares[i], dots[i]);
      store(channel, [&](int c, int i) { return projections[i](own[c].data[i], sums[c].data[i]); });
    }
  }

 private:
  using PackedTile = PackedVector<kLanePixels, T>[kLaneChannels];

  __device__ bool isOneStage() const { return view_.channels <= kChannels && grid_.reach == kDisparities; }
  // The first pixel of the other view that the block matches at any disparity.
  __device__ int firstMatch() const { return view_.isRight ? first_ : first_ - grid_.reach; }
  // Likewise, at the disparities of one stage.
  __device__ int firstMatch(int base) const {
    return view_.isRight ? first_ + base : first_ - base - kDisparities;
  }

  __device__ void findNormsInGlobalMemory() {
    for (int i = threadIdx.x; i < kPixels + grid_.reach; i += kThreads) {
      const int pixel = min(max(firstMatch() + i, 0), view_.area() - 1);
      inverseNorms_[i] = correlation::inverseNormOf(
          correlation::sumOfSquares(view_.other + pixel, view_.channels, view_.area()));
    }
  }

  __device__ void findNormsInStage() {
    static_assert(kWindow <= kThreads);
    if (threadIdx.x < kWindow) {
      inverseNorms_[threadIdx.x] = correlation::inverseNormOf(correlation::sumOfSquares(
          &stage_.features[0][threadIdx.x], view_.channels, Stage<T>::kFeaturePitch));
    }
    __syncthreads();
  }

  // Stages a tile of channels, and the gradient at the disparities from `base` on unless it is there already.
  __device__ __forceinline__ void fetch(int channel, int base, bool isFirst) {
    const int area = view_.area();
    if (!isFirst) __syncthreads();
    if (isFirst || grid_.reach > kDisparities) {
      const int planes = min(view_.disparities - base, kDisparities);
      const int shifts = view_.isRight ? -Stage<T>::kVector : 0;
      fetchRows<Stage<T>::kGradientPitch>(stage_.gradient, planes, view_.gradient + (base * area), planes,
                                          area, grid_.isAligned,
                                          [&](int d) { return first_ + ((base + d) & shifts); });
    }
    const int channels = view_.channels - channel;
    fetchRows<kWindow>(stage_.features, channels > kTileChannels ? kChannels : kTileChannels,
                       view_.other + (channel * area), channels, area, grid_.isAligned,
                       [&](int /*row*/) { return firstMatch(base); });
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
  }

  // The sums over all disparities, for the tile of channels that starts at `channel`.
  __device__ __forceinline__ void sum(int channel, bool isFirst, LaneTile& sums) {
    WarpSums<Normalized, T> warp;
#pragma unroll 1
    for (int base = 0; base < grid_.reach; base += kDisparities) {
      fetch(channel, base, isFirst && base == 0);
      if (Normalized && isOneStage()) findNormsInStage();
      int matches[2];
#pragma unroll
      for (int tile = 0; tile < 2; ++tile)
        matches[tile] = min(max(view_.matchesOf(first_ + warp.pixelOf(view_, tile)) - base, 0), kDisparities);
      const float* factors = inverseNorms_ + (firstMatch(base) - firstMatch());
      if (view_.channels - channel > kTileChannels) {
        warp.template add<2>(stage_, view_, matches, view_.disparities - base, factors);
      } else {
        warp.template add<1>(stage_, view_, matches, view_.disparities - base, factors);
      }
    }
    warp.collect(view_, sums);
    redoIfNotFinite(channel, sums);
  }

  // A zero outside the band, times a feature that is not finite, spoils a sum that the feature has no part
  // in. So a lane that finds such a sum computes its own again, term by term.
  __device__ __forceinline__ void redoIfNotFinite(int channel, LaneTile& sums) const {
    constexpr int kElements = kLaneChannels * kLanePixels;
    float total = 0;
#pragma unroll
    for (int i = 0; i < kElements; ++i) total += sums[i / kLanePixels].data[i % kLanePixels];
    if (isfinite(total)) return;
    const auto scaleOf = [&](int match) { return Normalized ? inverseNorms_[match - firstMatch()] : 1.0F; };
#pragma unroll 1
    for (int element = 0; element < kElements; ++element) {
      const int c = channel + laneChannel(element / kLanePixels);
      const float sum =
          c < view_.channels ? view_.gather(c, first_ + lanePixel() + (element % kLanePixels), scaleOf) : 0;
      // A variable index would move the sums out of registers.
#pragma unroll
      for (int i = 0; i < kElements; ++i) {
        if (i == element) sums[i / kLanePixels].data[i % kLanePixels] = sum;
      }
    }
  }

  // Channels and pixels that do not exist are zero.
  __device__ __forceinline__ void loadOwn(int channel, PackedTile& own) const {
    const int pixel = first_ + lanePixel();
#pragma unroll
    for (int c = 0; c < kLaneChannels; ++c) {
      const int pixels = channel + laneChannel(c) < view_.channels ? view_.area() - pixel : 0;
      const T* from = view_.own + (pixels > 0 ? ((channel + laneChannel(c)) * view_.area()) + pixel : 0);
      if (grid_.isAligned) {
        own[c].loadIf(pixels > 0, from);
        continue;
      }
      Vector<kLanePixels, T> elements;
#pragma unroll
      for (int i = 0; i < kLanePixels; ++i) elements.data[i] = i < pixels ? from[i] : T{};
      own[c] = sameBits<PackedVector<kLanePixels, T>>(elements);
    }
  }

  // Writes valueOf(c, i) to the lane's i-th pixel of its c-th channel.
  template <class Value>
  __device__ __forceinline__ void store(int channel, Value valueOf) const {
    const int pixel = first_ + lanePixel();
#pragma unroll
    for (int c = 0; c < kLaneChannels; ++c) {
      if (channel + laneChannel(c) >= view_.channels || pixel >= view_.area()) break;
      T* output = view_.output + (((channel + laneChannel(c)) * view_.area()) + pixel);
      Vector<kLanePixels> values;
#pragma unroll
      for (int i = 0; i < kLanePixels; ++i) values.data[i] = valueOf(c, i);
      if (grid_.isAligned) {
        storeNarrowed(output, values);
        continue;
      }
#pragma unroll
      for (int i = 0; i < kLanePixels; ++i) {
        if (pixel + i < view_.area()) output[i] = narrow<T>(values.data[i]);
      }
    }
  }

  const View<T> view_;
  const Grid grid_;
  const int first_;  // the block's first pixel
  Stage<T>& stage_;
  float* inverseNorms_;  // of the other view, from firstMatch() on
};

// The most for which the kernel does not spill registers.
template <bool Normalized, class T>
constexpr int kBlocksPerSm = Normalized ? 4 : (kIsFloat<T> ? 5 : 7);

// @tparam T The element type: float, Half or BFloat16.
template <bool Normalized, class T>
__global__ void __launch_bounds__(kThreads, clampBlocksPerSm(kBlocksPerSm<Normalized, T>, kThreads))
    correlationBackwardMmaKernel(Args<T> args, Grid grid) {
#if __CUDA_ARCH__ >= 800
  __shared__ Stage<T> stage;
  extern __shared__ float4 inverseNorms[];
  Block<Normalized, T> block(args, grid, stage, reinterpret_cast<float*>(inverseNorms));
  if constexpr (Normalized) {
    block.writeNormalized();
  } else {
    block.writePlain();
  }
#endif
}

template <bool Normalized, class T>
KsStatus run(const Args<T>& args, cudaStream_t stream, bool* launched) {
  const int blockChannels = Normalized ? args.channels : kPlainBlockChannels;
  const Grid grid{divideUp(args.area(), kPixels), divideUp(args.channels, blockChannels), blockChannels,
                  divideUp(std::min(args.disparities, args.width), kDisparities) * kDisparities,
                  canVectorise<kMaxVectorWidth<T>>(args.area(), args.gradient, args.left, args.right,
                                                   args.leftGradient, args.rightGradient)};
  const std::size_t normBytes = Normalized ? sizeof(float) * (kPixels + grid.reach) : 0;
  if (sizeof(Stage<T>) + normBytes > 48 * 1024) return kOk;
  if (kIsFloat<T> && !Normalized && args.disparities < kMinFloatDisparities) return kOk;
  const auto kernel = correlationBackwardMmaKernel<Normalized, T>;
  KS_TRY(tensor_cores::canRun(kernel, launched));
  if (!*launched) return kOk;
  kernel<<<2U * args.groups * grid.pixelTiles * grid.channelBlocks, kThreads, normBytes, stream>>>(args,
                                                                                                   grid);
  return launchStatus();
}

}  // namespace

template <bool Normalized>
KsStatus tryTensorCores(const KsCall& call, bool* launched) {
  *launched = false;
  return withArgs<Args>(call,
                        [&](const auto& args) { return run<Normalized>(args, streamOf(call), launched); });
}

template KsStatus tryTensorCores<false>(const KsCall&, bool*);
template KsStatus tryTensorCores<true>(const KsCall&, bool*);

}  // namespace ks::correlation_backward
