// The tuned downsampling, which works entirely in registers, with shuffles and ballots.
//
// A warp sorts the 64 pixels of an 8x8 image block by disparity once, with a bitonic network. After that, any
// set of pixels is a pair of ballots: its size is their population count, and its median is the pixel at
// their middle set bit. Grouping by label and merging groups therefore need no further sorting.
//
//   block   4 consecutive 8x8 image blocks
//   warp    one 8x8 image block
//   lane    pixels `lane` and `lane + 32`: in reading order at first, and in sorted order afterwards
//
// Alignment: all accesses are scalar, so the tensors need no more than their elements' alignment.
#include <climits>

#include "kernels/common/device.cuh"
#include "kernels/ops/downsample/launchers.h"

namespace ks::downsample {
namespace {

constexpr int kThreads = 128;
static_assert(kPixels == 2 * kWarp && kModes <= kWarp,
              "a lane holds two pixels, and stores at most one mode");

// A bitonic sort into ascending order. keys[half] of a lane is element (half * 32) + lane of the sequence.
// @tparam Key unsigned or unsigned long long.
template <class Key>
__device__ __forceinline__ void sortKeys(Key (&keys)[2]) {
#pragma unroll
  for (int size = 2; size <= kPixels; size *= 2) {
    if (size == kPixels) {
      const Key larger = max(keys[0], keys[1]);
      keys[0] = min(keys[0], keys[1]);
      keys[1] = larger;
    }
#pragma unroll
    for (int step = min(size, kWarp) / 2; step > 0; step /= 2) {
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const Key other = __shfl_xor_sync(kAllLanes, keys[half], step);
        const bool ascending = (((half * kWarp) + laneId()) & size) == 0;
        keys[half] = ((laneId() & step) == 0) == ascending ? min(keys[half], other) : max(keys[half], other);
      }
    }
  }
}

// Positive floats are ordered as their bits are. A key is those bits less `least`, and then the pixel's
// place, by which its label is fetched afterwards. An invalid pixel gets the largest value that the key can
// hold.
template <class Key>
__device__ __forceinline__ void sortByKeys(Pixel (&pixels)[2], unsigned least) {
  constexpr Key kInvalid = ~Key{0} / kPixels;
  Key keys[2];
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const Key value =
        pixels[half].disparity <= FLT_MAX ? __float_as_uint(pixels[half].disparity) - least : kInvalid;
    keys[half] = (value * kPixels) + (half * kWarp) + laneId();
  }
  sortKeys(keys);
  const int labels[2] = {pixels[0].label, pixels[1].label};
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    const auto place = static_cast<int>(keys[half] % kPixels);
    const int low = __shfl_sync(kAllLanes, labels[0], place);
    const int high = __shfl_sync(kAllLanes, labels[1], place);
    const Key value = keys[half] / kPixels;
    pixels[half] = {value == kInvalid ? INFINITY : __uint_as_float(static_cast<unsigned>(value) + least),
                    place < kWarp ? low : high};
  }
}

// Sorts by ascending disparity. 32-bit keys suffice while the valid disparities lie within a factor of 256.
__device__ void sortInWarp(Pixel (&pixels)[2]) {
  const auto validBits = [](Pixel pixel) {
    return pixel.disparity <= FLT_MAX ? __float_as_uint(pixel.disparity) : 0;
  };
  const unsigned least = warpMin(__float_as_uint(fminf(pixels[0].disparity, pixels[1].disparity)));
  const unsigned largest = warpMax(max(validBits(pixels[0]), validBits(pixels[1])));
  if (largest < least + (UINT_MAX / kPixels)) {
    sortByKeys<unsigned>(pixels, least);
  } else {
    sortByKeys<unsigned long long>(pixels, least);
  }
}

struct Summary {
  int size;
  float median;
};

// Returns the size and the median disparity of a set of pixels, which must not be empty.
__device__ Summary summarise(const Pixel (&pixels)[2], const bool (&member)[2]) {
  const unsigned low = __ballot_sync(kAllLanes, member[0]);
  const unsigned high = __ballot_sync(kAllLanes, member[1]);
  const int size = __popc(low) + __popc(high);
  const bool inLow = size / 2 < __popc(low);
  const int rank = inLow ? size / 2 : (size / 2) - __popc(low);
  const unsigned holder =
      __ballot_sync(kAllLanes, (inLow ? member[0] : member[1]) && lanesBefore(inLow ? low : high) == rank);
  return {size, __shfl_sync(kAllLanes, inLow ? pixels[0].disparity : pixels[1].disparity, __ffs(holder) - 1)};
}

__global__ void __launch_bounds__(kThreads) downsampleWarpKernel(Args args) {
  const int block = (blockIdx.x * (kThreads / kWarp)) + warpId();
  if (block >= args.blocks) return;
  const auto corner = args.cornerOf(block);
  Pixel pixels[2] = {args.pixel(corner, laneId()), args.pixel(corner, kWarp + laneId())};
  sortInWarp(pixels);

  // Each iteration takes one label, from the highest down, and gives its pixels their group's median and
  // priority. The priority is the group's size and then the iteration, so the lowest label wins a tie.
  bool ungrouped[2] = {pixels[0].disparity <= FLT_MAX, pixels[1].disparity <= FLT_MAX};
  int keys[2] = {};  // the priorities; 0 once a group has been used
  float medians[2] = {};
  for (int iteration = 0; __any_sync(kAllLanes, ungrouped[0] || ungrouped[1]); ++iteration) {
    const int label =
        warpMax(max(ungrouped[0] ? pixels[0].label : INT_MIN, ungrouped[1] ? pixels[1].label : INT_MIN));
    const bool member[2] = {ungrouped[0] && pixels[0].label == label,
                            ungrouped[1] && pixels[1].label == label};
    const Summary group = summarise(pixels, member);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      if (!member[half]) continue;
      ungrouped[half] = false;
      keys[half] = (group.size * kPixels) + iteration;
      medians[half] = group.median;
    }
  }

  float result = 0;
  for (int mode = 0; mode < kModes; ++mode) {
    const int best = warpMax(max(keys[0], keys[1]));
    if (best == 0) break;
    const int holder = __ffs(__ballot_sync(kAllLanes, keys[0] == best || keys[1] == best)) - 1;
    const float seed = __shfl_sync(kAllLanes, keys[0] == best ? medians[0] : medians[1], holder);
    bool merged[2];
    bool hasOthers = false;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      merged[half] = keys[half] != 0 && fabsf(medians[half] - seed) < kMergeWithin;
      hasOthers = hasOthers || (merged[half] && keys[half] != best);
      if (merged[half]) keys[half] = 0;
    }
    const float median = __any_sync(kAllLanes, hasOthers) ? summarise(pixels, merged).median : seed;
    if (laneId() == mode) result = median;
  }
  if (laneId() < kModes) args.modes[(block * kModes) + laneId()] = result;
}

KsStatus launch(const KsCall* call) {
  KS_TRY(checkSizes(*call));
  const Args args(*call);
  downsampleWarpKernel<<<divideUp(args.blocks, kThreads / kWarp), kThreads, 0, streamOf(*call)>>>(args);
  return launchStatus();
}

}  // namespace

const KsKernel kCudaKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::downsample
