// K nearest neighbours: the launchers, and what they share.
//
// Neighbours are sorted by squared distance, then index. Slots that a short cloud cannot fill, and those of a
// query past its cloud's length, hold the index -1 and an infinite distance. Every variant gives the same
// bits on every run. A distance that is NaN comes after all others, in no specified order.
#pragma once

#include <cmath>
#include <cstring>

#include "kernels/common/search.h"

namespace ks::knn {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

/// The arguments of a call. A point's search key has the bits of its squared distance in the high word, where
/// they order as the distances do, and its index in the low word.
struct Args : Search {
  using Key = unsigned long long;
  static constexpr bool kOrdersByDistance = true;

  float* distances;

  KS_HOST_DEVICE static Key key(float distance, int index) {
    unsigned bits = 0;
    std::memcpy(&bits, &distance, sizeof bits);
    return (static_cast<Key>(index < 0 ? ~0U : bits) << 32U) | static_cast<unsigned>(index);
  }
  KS_HOST_DEVICE void store(int row, int slot, Key key) const {
    const auto bits = static_cast<unsigned>(key >> 32U);
    float distance = 0;
    std::memcpy(&distance, &bits, sizeof bits);
    storeIndex(row, slot, static_cast<int>(key));
    distances[place(row, slot)] = distance;
  }
  KS_HOST_DEVICE void pad(int row, int slot, Key /*first*/) const {
    indices.store(place(row, slot), -1);
    distances[place(row, slot)] = INFINITY;
  }
  KS_HOST_DEVICE void finish(int /*row*/, int /*found*/) const {}
};

inline KsStatus unpack(const KsCall& call, Args* args) {
  KS_TRY(unpackSearch(call, call.outputs[0], args));
  if (args->neighbours > args->points.count) return {KS_FAILED, "there are fewer points than neighbours"};
  args->distances = static_cast<float*>(call.outputs[1].data);
  return kOk;
}

/// The GPU searches, for other ops that begin with one. Unlike the op, they allow more neighbours than
/// points. They use only the workspace and the stream of `call`.
KsStatus searchBasic(const Args& args, const KsCall& call);
KsStatus searchWorkspaceSize(const Args& args, std::size_t* bytes);
KsStatus search(const Args& args, const KsCall& call);
/// The same on the CPU, in a workspace of `kdSearchWorkspaceSize`.
KsStatus searchOnCpu(const Args& args, const KsCall& call);

}  // namespace ks::knn
