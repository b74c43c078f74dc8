// Bird's-eye-view pooling, forward and backward: the launchers, and what they share.
//
// A point is one depth of one pixel. Its cell is (y * X) + x in the grid of its own batch item, and any other
// number drops the point. pooled[b,y,x] is the sum of depth * features over that cell's points. Only the
// reference materialises that product.
//
// `cpu` and `cuda-basic` first make a plan in the workspace, which lists the points of each cell and depends
// on the cells alone. `cpu` is bitwise repeatable, and so is `cuda-basic` while it keeps the same plan.
// `cuda` needs no plan and adds with atomics, so its last bits vary. The backward pass needs no workspace,
// and is bitwise repeatable.
#pragma once

#include "kernels/common/dense/elements.h"

namespace ks::bev_pool {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The sizes and the cells of a call, which do not depend on its element type.
struct Frustum {
  const int* cells;  ///< [batch, cameras, depths, height, width]
  int batch, cameras, depths, height, width, channels;
  int gridCells;  ///< in the grid of one batch item

  Frustum(const KsTensor& cellOfPoint, const KsTensor& grid)
      : cells(static_cast<const int*>(cellOfPoint.data)),
        batch(extent(cellOfPoint, 0)),
        cameras(extent(cellOfPoint, 1)),
        depths(extent(cellOfPoint, 2)),
        height(extent(cellOfPoint, 3)),
        width(extent(cellOfPoint, 4)),
        channels(extent(grid, 3)),
        gridCells(extent(grid, 1) * extent(grid, 2)) {}

  KS_HOST_DEVICE int area() const { return height * width; }
  KS_HOST_DEVICE int pixels() const { return batch * cameras * area(); }
  KS_HOST_DEVICE int points() const { return pixels() * depths; }
  KS_HOST_DEVICE int allCells() const { return batch * gridCells; }
  KS_HOST_DEVICE int pixelOf(int point) const {
    return ((point / (depths * area())) * area()) + (point % area());
  }
  /// The point at a pixel's first depth. Those at the other depths follow at a stride of `area()`.
  KS_HOST_DEVICE int nearestPointOf(int pixel) const {
    return ((pixel / area()) * depths * area()) + (pixel % area());
  }
  /// A point's cell, numbered over the whole batch, or -1 if the point is dropped.
  KS_HOST_DEVICE int cellOf(int point, int item) const {
    return static_cast<unsigned>(cells[point]) < static_cast<unsigned>(gridCells)
               ? (item * gridCells) + cells[point]
               : -1;
  }
  KS_HOST_DEVICE int cellOf(int point) const { return cellOf(point, point / (cameras * depths * area())); }
};

/// The arguments of the forward pass.
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args : Frustum {
  const T* depth;     ///< [batch, cameras, depths, height, width]
  const T* features;  ///< [batch, cameras, height, width, channels]
  T* pooled;          ///< [batch, gridCells, channels]

  explicit Args(const KsCall& call)
      : Frustum(call.inputs[2], call.outputs[0]),
        depth(inputOf<T>(call, 0)),
        features(inputOf<T>(call, 1)),
        pooled(outputOf<T>(call, 0)) {}
};

/// The points sorted by cell. Those of cell c are points[runs[c].begin] to points[runs[c].end - 1].
struct Plan {
  struct Run {
    int begin, end;
  };
  Run* runs;
  int* points;
  int* listed;  ///< the number of entries of `points` that cells have reserved so far

  static std::size_t integersFor(const Frustum& frustum) {
    return (2 * static_cast<std::size_t>(frustum.allCells())) + frustum.points() + 1;
  }

  static KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
    KS_TRY(checkSizes(*call));
    *bytes = integersFor(Frustum(call->inputs[2], call->outputs[0])) * sizeof(int);
    return kOk;
  }

  /// Points the arrays into the call's workspace.
  KsStatus find(const Frustum& frustum, const KsCall& call) {
    int* integers = nullptr;
    KS_TRY(workspaceOf(call, integersFor(frustum), &integers));
    runs = reinterpret_cast<Run*>(integers);
    listed = reinterpret_cast<int*>(runs + frustum.allCells());
    points = listed + 1;
    return kOk;
  }
};

}  // namespace ks::bev_pool

namespace ks::bev_pool_backward {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The arguments of the backward pass.
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args : bev_pool::Frustum {
  const T* gradient;  ///< of the grid
  const T* depth;
  const T* features;
  T* depthGradient;
  T* featureGradient;

  explicit Args(const KsCall& call)
      : Frustum(call.inputs[3], call.inputs[0]),
        gradient(inputOf<T>(call, 0)),
        depth(inputOf<T>(call, 1)),
        features(inputOf<T>(call, 2)),
        depthGradient(outputOf<T>(call, 0)),
        featureGradient(outputOf<T>(call, 1)) {}
};

}  // namespace ks::bev_pool_backward
