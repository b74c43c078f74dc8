// Grouping: the launchers, and what they share.
//
// Each index is replaced by its point's row of features. With `centres`, the first three channels are
// coordinates, and the group's centre is subtracted from them in float32. An index that is -1, or otherwise
// out of range, gives zeros. Every variant gives the same bits on every run, and none needs a workspace.
#pragma once

#include "kernels/common/clouds.h"
#include "kernels/common/dense/elements.h"
#include "kernels/common/index_array.h"

namespace ks::group_points {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The arguments of a call. A row is one neighbour of one centre.
/// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct Args {
  const T* features;
  IndexArray indices;
  const float* centres;  ///< may be null
  T* grouped;
  int count;  ///< points in a cloud
  int channels;
  int neighbours;
  int rowsPerCloud;
  int rows;

  /// The point that a row copies, numbered over the whole batch, or -1 if its index is out of range.
  KS_HOST_DEVICE int source(int row) const {
    const int index = indices.load(row, count);
    return index < 0 ? -1 : ((row / rowsPerCloud) * count) + index;
  }
  KS_HOST_DEVICE const T* featuresOf(int point) const {
    return features + (static_cast<std::size_t>(point) * channels);
  }
  KS_HOST_DEVICE const float* centreOf(int row) const {
    return centres + (static_cast<std::size_t>(row / neighbours) * 3);
  }
};

/// Checks the sizes, and calls `body` with the call's Args.
template <class Body>
KsStatus withArgs(const KsCall& call, Body body) {
  const std::int64_t* features = call.inputs[0].shape;
  const std::int64_t* indices = call.inputs[1].shape;
  const std::int64_t rows = indices[0] * indices[1] * indices[2];
  if (rows < 1 || features[1] < 1 || features[2] < 1) return {KS_FAILED, "features or indices are empty"};
  if (features[0] != indices[0]) return {KS_FAILED, "features and indices differ in batch"};
  if (call.inputs[2].data != nullptr && features[2] < 3)
    return {KS_FAILED, "centring needs three channels of coordinates"};
  if (rows > kMaxRows || features[0] * features[1] > kMaxRows || features[2] > kMaxRows) {
    return {KS_UNSUPPORTED, "more than 2^30 points, indices or channels"};
  }
  return withElementType(call.outputs[0], [&](auto element) {
    using T = decltype(element);
    return body(Args<T>{inputOf<T>(call, 0), IndexArray::of(call.inputs[1]), inputOf<float>(call, 2),
                        outputOf<T>(call, 0), static_cast<int>(features[1]), static_cast<int>(features[2]),
                        static_cast<int>(indices[2]), static_cast<int>(indices[1] * indices[2]),
                        static_cast<int>(rows)});
  });
}

}  // namespace ks::group_points
