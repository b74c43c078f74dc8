// Farthest point sampling: the launchers, and what they share.
//
// Each pick is the unpicked point farthest from all earlier picks; ties go to the lowest index. Every variant
// gives the same indices, bit for bit, on every run. Slots that a short cloud cannot fill are -1, and a cloud
// that is shorter than `start` starts at its last point. Non-finite coordinates give unspecified picks, all
// within the cloud.
#pragma once

#include "kernels/common/distance.h"
#include "kernels/common/lengths.h"

namespace ks::fps {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// A call, unpacked.
struct Args {
  const Point* points;
  const std::int64_t* lengths;
  void* indices;
  bool wideIndices;
  int batch;
  int count;
  int samples;
  int start;

  KS_HOST_DEVICE const Point* cloud(int b) const { return points + static_cast<std::size_t>(b) * count; }
  KS_HOST_DEVICE int length(int b) const { return cloudLength(lengths, b, count); }
  KS_HOST_DEVICE int picks(int b) const { return length(b) < samples ? length(b) : samples; }
  KS_HOST_DEVICE int first(int b) const { return start < length(b) ? start : length(b) - 1; }
  KS_HOST_DEVICE void store(int b, int step, int index) const {
    const std::size_t slot = static_cast<std::size_t>(b) * samples + step;
    if (wideIndices) {
      static_cast<std::int64_t*>(indices)[slot] = index;
    } else {
      static_cast<std::int32_t*>(indices)[slot] = index;
    }
  }
};

inline KsStatus unpack(const KsCall& call, Args* args) {
  const KsTensor& points = call.inputs[0];
  const KsTensor& indices = call.outputs[0];
  // Half of int's range, so that padding and loop strides cannot overflow either.
  if (points.shape[0] * points.shape[1] > (1 << 30))
    return {KS_UNSUPPORTED, "more than 2^30 points in a batch"};
  const std::int64_t samples = indices.shape[1];
  const std::int64_t start = call.params[1].integer;
  if (points.shape[0] < 1) return {KS_FAILED, "the batch is empty"};
  if (samples < 1 || samples > points.shape[1])
    return {KS_FAILED, "samples must be from 1 to the point count"};
  if (start < 0 || start >= points.shape[1]) return {KS_FAILED, "start is not the index of a point"};
  *args = {static_cast<const Point*>(points.data),
           static_cast<const std::int64_t*>(call.inputs[1].data),
           indices.data,
           indices.type_bits == 64,
           static_cast<int>(points.shape[0]),
           static_cast<int>(points.shape[1]),
           static_cast<int>(samples),
           static_cast<int>(start)};
  return kOk;
}

/// The distance of a point that has been picked: under that of a duplicate, so that no index repeats.
inline constexpr float kPicked = -1.0F;

}  // namespace ks::fps
