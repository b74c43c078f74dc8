// NMRF's downsampling of a disparity map by superpixels: the launchers, and what they share.
//
// In each 8x8 block, the disparities that are finite and positive are grouped by label. The median of n
// values is the sorted element n / 2. The largest unused group is the seed, and a tie goes to the lowest
// label. Every unused group whose median is strictly within 0.5 of the seed's, by a float32 difference, is
// merged with it, and the median of all their pixels is the next mode. That is repeated for up to four modes,
// and unused slots are 0. No variant needs a workspace, and all give the same bits.
#pragma once

#include <cfloat>
#include <cmath>

#include "kernels/common/dense/elements.h"

namespace ks::downsample {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

inline constexpr int kSide = 8;
inline constexpr int kPixels = kSide * kSide;
inline constexpr int kModes = 4;
inline constexpr float kMergeWithin = 0.5F;

struct Pixel {
  float disparity;  ///< infinite for an invalid pixel, which therefore sorts last
  int label;
};

struct Args {
  const float* disparity;  ///< [batch, height, width]
  const int* labels;       ///< likewise
  float* modes;            ///< [batch, rows, columns, kModes]
  int height, width, rows, columns, blocks;

  explicit Args(const KsCall& call)
      : disparity(inputOf<float>(call, 0)),
        labels(inputOf<int>(call, 1)),
        modes(outputOf<float>(call, 0)),
        height(extent(call.inputs[0], 1)),
        width(extent(call.inputs[0], 2)),
        rows(divideUp(height, kSide)),
        columns(divideUp(width, kSide)),
        blocks(extent(call.inputs[0], 0) * rows * columns) {}

  struct Corner {
    int item, y, x;
  };
  KS_HOST_DEVICE Corner cornerOf(int block) const {
    return {block / columns / rows, ((block / columns) % rows) * kSide, (block % columns) * kSide};
  }
  KS_HOST_DEVICE Pixel pixel(Corner corner, int place) const {
    const int y = corner.y + (place / kSide);
    const int x = corner.x + (place % kSide);
    if (y >= height || x >= width) return {INFINITY, 0};
    const int at = (((corner.item * height) + y) * width) + x;
    return {disparity[at] > 0 ? disparity[at] : INFINITY, labels[at]};
  }
};

/// The position of the median bit in a mask that has `count` bits set.
KS_HOST_DEVICE inline int middleBit(std::uint64_t set, int count) {
  for (int i = 0; i < count / 2; ++i) set &= set - 1;
#ifdef __CUDA_ARCH__
  return __ffsll(set) - 1;
#else
  return __builtin_ctzll(set);
#endif
}

/// Computes a block's modes from its `count` valid pixels, sorted by ascending disparity. Each group is a bit
/// mask over that order.
KS_HOST_DEVICE inline void writeModes(const Pixel* sorted, int count, float* modes) {
  struct Group {
    std::uint64_t pixels;
    int size, label;
    float median;
  };
  Group groups[kPixels];  // NOLINT(modernize-avoid-c-arrays): std::array has no device functions
  int unused = 0;
  for (int i = 0; i < count; ++i) {
    int group = 0;
    while (group < unused && groups[group].label != sorted[i].label) ++group;
    if (group == unused) groups[unused++] = {0, 0, sorted[i].label, 0};
    groups[group].pixels |= std::uint64_t{1} << static_cast<unsigned>(i);
    ++groups[group].size;
  }
  for (int i = 0; i < unused; ++i)
    groups[i].median = sorted[middleBit(groups[i].pixels, groups[i].size)].disparity;
  for (int mode = 0; mode < kModes; ++mode) {
    modes[mode] = 0;
    if (unused == 0) continue;
    Group seed = groups[0];
    for (int i = 1; i < unused; ++i) {
      if (groups[i].size > seed.size || (groups[i].size == seed.size && groups[i].label < seed.label))
        seed = groups[i];
    }
    Group merged{};
    for (int i = unused - 1; i >= 0; --i) {
      if (fabsf(groups[i].median - seed.median) >= kMergeWithin) continue;
      merged.pixels |= groups[i].pixels;
      merged.size += groups[i].size;
      groups[i] = groups[--unused];
    }
    modes[mode] = sorted[middleBit(merged.pixels, merged.size)].disparity;
  }
}

}  // namespace ks::downsample
