// The chamfer distance: the launchers, and what they share.
//
// Each point gets the squared distance to its nearest target and that target's index, and each target gets
// the same of the points. Ties go to the lowest index. Padding, and a point whose other cloud is empty, get
// the distance 0 and the index -1. A point with no finite distance gets the index 0, and its distance to that
// point, so that a NaN reaches the loss.
#pragma once

#include "kernels/ops/knn/launchers.h"

namespace ks::chamfer {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// One direction is a search for one neighbour. Its `queries` are the cloud that gets the results.
using Direction = knn::Args;

struct Args {
  Direction ofPoints;
  Direction ofTargets;
};

/// Stores what a search found for a row, or what the rules above put in its place.
KS_HOST_DEVICE inline void storeNearest(const Direction& direction, int row, float distance, int index) {
  if (direction.candidates(row) == 0) {
    distance = 0;
    index = -1;
  } else if (!(distance < INFINITY)) {
    distance =
        squaredDistance(*direction.points.cloud(direction.cloudOf(row)), direction.queries.points[row]);
    index = 0;
  }
  direction.distances[row] = distance;
  direction.indices.store(row, index);
}

/// Applies those rules to a row that knn's search has written.
KS_HOST_DEVICE inline void amendNearest(const Direction& direction, int row) {
  storeNearest(direction, row, direction.distances[row], direction.indices.load(row, direction.points.count));
}

inline KsStatus unpack(const KsCall& call, Args* args) {
  Clouds points{};
  Clouds targets{};
  KS_TRY(unpackClouds(call.inputs[0], call.inputs[2], &points));
  KS_TRY(unpackClouds(call.inputs[1], call.inputs[3], &targets));
  if (points.batch != targets.batch) return {KS_FAILED, "points and targets differ in batch"};
  args->ofPoints = {{targets, points, IndexArray::of(call.outputs[2]), 1},
                    static_cast<float*>(call.outputs[0].data)};
  args->ofTargets = {{points, targets, IndexArray::of(call.outputs[3]), 1},
                     static_cast<float*>(call.outputs[1].data)};
  return kOk;
}

/// The workspace of two searches that run one after the other.
/// @param sizeOf A function (direction, &bytes) that gives the workspace of one.
template <class SizeOf>
KsStatus sizeForBothSearches(const Args& args, SizeOf sizeOf, std::size_t* bytes) {
  std::size_t second = 0;
  KS_TRY(sizeOf(args.ofPoints, bytes));
  KS_TRY(sizeOf(args.ofTargets, &second));
  if (second > *bytes) *bytes = second;
  return kOk;
}

}  // namespace ks::chamfer
