// Farthest point sampling: the launchers, and what they share.
//
// Each pick is the unpicked point farthest from all earlier picks; ties go to the lowest index. Every variant
// gives the same indices, bit for bit, on every run. Slots that a short cloud cannot fill are -1, and a cloud
// that is shorter than `start` starts at its last point. Non-finite coordinates give unspecified picks, all
// within the cloud.
#pragma once

#include "kernels/common/clouds.h"
#include "kernels/common/index_array.h"

namespace ks::fps {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The arguments of a call.
struct Args : Clouds {
  IndexArray indices;
  int samples;
  int start;

  KS_HOST_DEVICE int picks(int b) const { return length(b) < samples ? length(b) : samples; }
  KS_HOST_DEVICE int first(int b) const { return start < length(b) ? start : length(b) - 1; }
  KS_HOST_DEVICE void store(int b, int step, int index) const {
    indices.store((static_cast<std::size_t>(b) * samples) + step, index);
  }
};

inline KsStatus unpack(const KsCall& call, Args* args) {
  Clouds clouds{};
  KS_TRY(unpackClouds(call.inputs[0], call.inputs[1], &clouds));
  const std::int64_t samples = call.outputs[0].shape[1];
  const std::int64_t start = call.params[1].integer;
  if (samples < 1 || samples > clouds.count) return {KS_FAILED, "samples must be from 1 to the point count"};
  if (start < 0 || start >= clouds.count) return {KS_FAILED, "start is not the index of a point"};
  *args = {clouds, IndexArray::of(call.outputs[0]), static_cast<int>(samples), static_cast<int>(start)};
  return kOk;
}

/// The distance that marks a picked point. It is below the zero of a duplicate, so that no index is picked
/// twice.
inline constexpr float kPicked = -1.0F;

}  // namespace ks::fps
