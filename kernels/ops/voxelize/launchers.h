// Voxelization: the launchers, and what they share.
//
// A point's cell is floor((p - min) / size) in float32, and a point outside the grid is in no voxel. Voxels
// are numbered in the order of their first points, and those from V on are dropped. Each keeps its first K
// points. A mean adds those in order, so every variant gives the same bits on every run.
#pragma once

#include <cmath>

#include "kernels/common/clouds.h"
#include "kernels/common/dense/elements.h"

namespace ks::voxelize {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

enum Output : std::uint8_t { kVoxels, kCoordinates, kCounts, kVoxelCounts, kMeans, kIndices, kPointVoxels };

/// Up to here float32 holds the number of every cell along an axis.
inline constexpr float kMaxCellsPerAxis = 1 << 24;

/// A row of the output `coordinates`.
struct Cell {
  int z, y, x;

  KS_HOST_DEVICE static Cell none() { return {-1, -1, -1}; }
  KS_HOST_DEVICE bool exists() const { return z >= 0 && y >= 0 && x >= 0; }
  KS_HOST_DEVICE bool operator!=(const Cell& other) const {
    return z != other.z || y != other.y || x != other.x;
  }

  KS_HOST_DEVICE unsigned hash() const {
    const unsigned mixed = (x * 0x9E3779B1U) + (y * 0x85EBCA77U) + (z * 0xC2B2AE3DU);
    return (mixed ^ (mixed >> 15U)) * 0x2C1B3C6DU;
  }
};

/// Where a hash falls in a table of `slots` slots.
KS_HOST_DEVICE inline unsigned slotOf(unsigned hash, unsigned slots) {
  return static_cast<unsigned>((std::uint64_t{hash} * slots) >> 32U);
}

struct GridAxis {
  float low;
  float size;
  float cells;

  /// The cell along this axis, or -1. NaN fails both comparisons.
  KS_HOST_DEVICE int cellOf(float coordinate) const {
    const float place = (coordinate - low) / size;
    return place >= 0 && place < cells ? static_cast<int>(place) : -1;
  }
};

/// Rows number the points over the whole batch, and voxel rows the voxels.
struct Args {
  Clouds points;
  const float* features;
  int channels;
  int maxPoints;
  int maxVoxels;
  GridAxis x, y, z;

  float* voxels;
  Cell* coordinates;
  int* counts;
  int* voxelCounts;
  float* means;
  int* indices;
  int* pointVoxels;

  KS_HOST_DEVICE int rows() const { return points.batch * points.count; }
  KS_HOST_DEVICE int voxelRows() const { return points.batch * maxVoxels; }
  KS_HOST_DEVICE Cell cellOf(Point p) const { return {z.cellOf(p.z), y.cellOf(p.y), x.cellOf(p.x)}; }

  /// The last step of every variant, for one channel of one voxel. It copies the points that `indices` names
  /// into the cleared `voxels`, writes their mean, and pads the other outputs of an unused voxel.
  KS_HOST_DEVICE void gatherChannel(int voxelRow, int channel) const {
    const int cloud = voxelRow / maxVoxels;
    const bool isUsed = voxelRow - (cloud * maxVoxels) < voxelCounts[cloud];
    if (!isUsed && channel == 0) {
      counts[voxelRow] = 0;
      coordinates[voxelRow] = Cell::none();
    }
    const std::size_t width = channels;
    const int count = isUsed ? counts[voxelRow] : 0;
    const int* __restrict__ kept = indices + (voxelRow * maxPoints);
    const float* __restrict__ from = features + (width * cloud * points.count) + channel;
    float* __restrict__ to = voxels + (width * voxelRow * maxPoints) + channel;
    float sum = 0;
    for (int slot = 0; slot < count; ++slot) sum += to[width * slot] = from[width * kept[slot]];
    means[(width * voxelRow) + channel] = count > 0 ? sum / static_cast<float>(count) : 0;
  }
};

/// The number of cells is rounded to the nearest, as in mmcv, so the grid may end short of `high` or past it.
inline GridAxis gridAxis(double size, double low, double high) {
  GridAxis axis{static_cast<float>(low), static_cast<float>(size), 0};
  axis.cells = std::round((static_cast<float>(high) - axis.low) / axis.size);
  return axis;
}

inline bool isValid(const GridAxis& axis) {
  return axis.size > 0 && axis.cells >= 1 && axis.cells <= kMaxCellsPerAxis;
}

inline KsStatus unpack(const KsCall& call, Args* args) {
  KS_TRY(unpackClouds(call.inputs[0], call.inputs[2], &args->points));
  const std::int64_t* shape = call.outputs[kVoxels].shape;
  if (shape[1] < 1 || shape[2] < 1) return {KS_FAILED, "max_voxels and max_points must be 1 or more"};
  if (shape[3] < 1 || shape[3] > kMaxRows) return {KS_FAILED, "features must have from 1 to 2^30 channels"};
  if (shape[1] > kMaxRows / shape[0] / shape[2])
    return {KS_UNSUPPORTED, "the batch size times max_voxels times max_points is more than 2^30"};
  const auto along = [&](int axis) {
    return gridAxis(call.params[2 + axis].real, call.params[5 + axis].real, call.params[8 + axis].real);
  };
  *args = {args->points,
           inputOf<float>(call, 1),
           static_cast<int>(shape[3]),
           static_cast<int>(shape[2]),
           static_cast<int>(shape[1]),
           along(0),
           along(1),
           along(2),
           outputOf<float>(call, kVoxels),
           outputOf<Cell>(call, kCoordinates),
           outputOf<int>(call, kCounts),
           outputOf<int>(call, kVoxelCounts),
           outputOf<float>(call, kMeans),
           outputOf<int>(call, kIndices),
           outputOf<int>(call, kPointVoxels)};
  if (!isValid(args->x)) return {KS_FAILED, "the range along x must hold from 1 to 2^24 voxels"};
  if (!isValid(args->y)) return {KS_FAILED, "the range along y must hold from 1 to 2^24 voxels"};
  if (!isValid(args->z)) return {KS_FAILED, "the range along z must hold from 1 to 2^24 voxels"};
  return kOk;
}

}  // namespace ks::voxelize
