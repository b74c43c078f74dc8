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

/// A multiplicative hash, whose high bits are the well mixed ones.
KS_HOST_DEVICE inline unsigned hashed(unsigned value) {
  value *= 0x9e3779b9U;
  return (value ^ (value >> 15U)) * 0x85ebca6bU;
}

/// The arguments of a call.
struct Args : Clouds {
  IndexArray indices;
  Segments slots;  ///< of `indices`
  int start;
  unsigned seed = 0;  ///< If it is not zero, each cloud starts at a pseudo-random point instead.
  /// In a packed batch, the length of the longest cloud in the launcher's memory, and the host's lower bound
  /// on it.
  const int* longest = nullptr;
  int minLongest = 0;

  KS_HOST_DEVICE int samples(int b) const { return slots.extent(b); }
  KS_HOST_DEVICE int picks(int b) const { return length(b) < samples(b) ? length(b) : samples(b); }
  KS_HOST_DEVICE int first(int b) const {
    if (seed == 0) return start < length(b) ? start : length(b) - 1;
    return static_cast<int>((std::uint64_t{hashed(hashed(seed) + b)} * length(b)) >> 32U);
  }
  KS_HOST_DEVICE void store(int b, int step, int index) const {
    indices.store(slots.firstRow(b) + step, index < 0 ? -1 : indexBase(b) + index);
  }
};

inline KsStatus unpack(const KsCall& call, Args* args) {
  Clouds clouds{};
  KS_TRY(unpackClouds(call.inputs[0], call.inputs[1], &clouds));
  const std::int64_t samples = call.outputs[0].shape[1];
  const std::int64_t start = call.params[1].integer;
  if (samples < 1 || samples > clouds.count) return {KS_FAILED, "samples must be from 1 to the point count"};
  if (start < 0 || start >= clouds.count) return {KS_FAILED, "start is not the index of a point"};
  *args = {clouds,
           IndexArray::of(call.outputs[0]),
           {clouds.batch, static_cast<int>(samples)},
           static_cast<int>(start)};
  return kOk;
}

/// The tuned samplers, for callers that make their own arguments. They use only the workspace and the stream
/// of `call`.
KsStatus sampleWorkspaceSize(const Args& args, std::size_t* bytes);
KsStatus sample(const Args& args, const KsCall& call);
KsStatus sampleOnCpuWorkspaceSize(const Args& args, std::size_t* bytes);
KsStatus sampleOnCpu(const Args& args, const KsCall& call);

/// The distance that marks a picked point. It is below the zero of a duplicate, so that no index is picked
/// twice.
inline constexpr float kPicked = -1.0F;

}  // namespace ks::fps
