// The shared memory in which the tuned kernels transpose between the volume, whose fastest axis is a pixel's
// row, and the samples, whose fastest axis is the pixel.
#pragma once

#include "kernels/common/dense/elements.cuh"
#include "kernels/ops/corr_lookup/launchers.h"

namespace ks::corr_lookup {

/// A block's part of a call: one channel of 32 consecutive pixels, with a float for each cell of their
/// windows.
struct WindowTile {
  /// The padding puts a pixel's consecutive cells in different banks, as it does a cell's consecutive pixels.
  static constexpr int kPitch = kWarp + 1;

  int firstPixel, pixels, channel;
  int windowCells;
  float* cells;  ///< [levels, windowCells, kPitch]

  static int blocks(const Sizes& sizes) { return divideUp(sizes.pixels(), kWarp) * sizes.channels; }
  static std::size_t sharedBytes(const Sizes& sizes) {
    return sizeof(float) * sizes.levels * sizes.windowCells() * kPitch;
  }

  __device__ WindowTile(const Sizes& sizes, void* smem)
      : firstPixel(static_cast<int>(blockIdx.x) / sizes.channels * kWarp),
        pixels(min(kWarp, sizes.pixels() - firstPixel)),
        channel(static_cast<int>(blockIdx.x) % sizes.channels),
        windowCells(sizes.windowCells()),
        cells(static_cast<float*>(smem)) {}

  __device__ bool hasSlot(int slot) const {
    return static_cast<unsigned>(slot) < static_cast<unsigned>(windowCells);
  }
  /// `slot` counts from the window's first cell, and `pixel` from the tile's first pixel.
  __device__ float& at(int level, int slot, int pixel) const {
    return cells[(((level * windowCells) + slot) * kPitch) + pixel];
  }
};

}  // namespace ks::corr_lookup
