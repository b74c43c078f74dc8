// The backward pass of the chamfer distance: the launchers, and what they share.
//
// A point p whose match is q, and whose distance has the gradient g, has the term 2g(p - q). That is added to
// the gradient of p, and subtracted from that of q. An index that is out of range has no term. On a GPU the
// order of the atomics varies, and so do the last bits of the result, unless `summation` is `ordered`.
#pragma once

#include "kernels/common/scatter/launchers.h"

namespace ks::chamfer_backward {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The matches of one cloud in the other. Rows are numbered over the whole batch.
struct Matches {
  const float* gradient;
  const float* own;
  const float* other;
  IndexArray indices;
  float* ownResult;
  float* otherResult;
  int batch;
  int count;
  int otherCount;

  KS_HOST_DEVICE int rows() const { return batch * count; }
  KS_HOST_DEVICE static std::size_t offset(int row, int axis) { return (std::size_t{3} * row) + axis; }
  /// The row of the other cloud that `row` is matched with, or -1.
  KS_HOST_DEVICE int match(int row) const {
    const int index = indices.load(row, otherCount);
    return index < 0 ? -1 : ((row / count) * otherCount) + index;
  }
  /// @param matched The row's match. Without one, the term is 0.
  KS_HOST_DEVICE float term(int row, int matched, int axis) const {
    if (matched < 0) return 0;
    return roundedProduct(2 * gradient[row], own[offset(row, axis)] - other[offset(matched, axis)]);
  }
};

struct Args {
  Matches ofPoints;
  Matches ofTargets;
  bool ordered;
};

inline KsStatus unpack(const KsCall& call, Args* args) {
  Clouds points{};
  Clouds targets{};
  KS_TRY(unpackClouds(call.inputs[2], {}, &points));
  KS_TRY(unpackClouds(call.inputs[3], {}, &targets));
  if (points.batch != targets.batch) return {KS_FAILED, "points and targets differ in batch"};
  const auto matchesOf = [&](int side, const Clouds& own, const Clouds& other) {
    return Matches{inputOf<float>(call, side),
                   inputOf<float>(call, 2 + side),
                   inputOf<float>(call, 3 - side),
                   IndexArray::of(call.inputs[4 + side]),
                   outputOf<float>(call, side),
                   outputOf<float>(call, 1 - side),
                   own.batch,
                   own.count,
                   other.count};
  };
  args->ofPoints = matchesOf(0, points, targets);
  args->ofTargets = matchesOf(1, targets, points);
  args->ordered = call.params[0].integer == scatter::kOrdered;
  return kOk;
}

}  // namespace ks::chamfer_backward
