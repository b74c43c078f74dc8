// The tile of points that a block of either tuned kernel takes.
#pragma once

#include "kernels/ops/bev_pool/counted_grid.cuh"

namespace ks::bev_pool {

// Eight columns of cells are one 32-byte sector, and the rows fit a 32-bit mask.
constexpr int kColumns = 8;
constexpr int kRows = kMaxRunRows;

/// This block's tile: its index along the depths, its first column and row, and its camera, which is numbered
/// over the whole batch.
struct Origin {
  int depthTile, left, top, camera;

  /// The number of tiles, if the depths are divided into `depthTiles`.
  static int blocks(const Frustum& args, int depthTiles) {
    return args.batch * args.cameras * divideUp(args.height, kRows) * divideUp(args.width, kColumns) *
           depthTiles;
  }

  __device__ Origin(const Frustum& args, int depthTiles) {
    camera = blockIdx.x;
    const auto next = [&](unsigned size, unsigned step) {
      const int origin = (camera % divideUp(size, step)) * step;
      camera /= divideUp(size, step);
      return origin;
    };
    depthTile = next(depthTiles, 1);
    left = next(args.width, kColumns);
    top = next(args.height, kRows);
  }

  /// A point's cell relative to the launch's range of cells, or -1 if it is outside that.
  template <class Grid>
  __device__ int cellIn(const Frustum& args, const Grid& range, int cell) const {
    const unsigned shift = ((camera / args.cameras) * args.gridCells) - range.first;
    return static_cast<unsigned>(cell) < args.gridCells && cell + shift < range.count
               ? static_cast<int>(cell + shift)
               : -1;
  }
};

}  // namespace ks::bev_pool
