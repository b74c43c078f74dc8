// Ball query: the launchers, and what they share.
//
// A query's neighbours are the first K points, by index, whose squared distance is strictly less than the
// float32 square of the float32 radius. Its count is the number found. Unused slots repeat the first
// neighbour, or hold 0 if there is none; with `padding=minus_one` they hold -1. They always hold -1 for a
// query past its cloud's length, and in an empty cloud. A point that is not finite is in no ball. Every
// variant gives the same bits on every run.
#pragma once

#include "kernels/common/search.h"

namespace ks::ball_query {

extern const KsKernel kReferenceKernel;
extern const KsKernel kCpuKernel;
extern const KsKernel kCudaBasicKernel;
extern const KsKernel kCudaKernel;

enum Param : std::uint8_t { kRadius, kPadding };
enum Padding : std::uint8_t { kPadWithFirst, kPadWithMinusOne };

/// The arguments of a call. The search key of a point inside the ball is its index.
struct Args : Search {
  using Key = unsigned;
  static constexpr bool kOrdersByDistance = false;

  IndexArray counts;
  float squaredRadius;
  bool padsWithFirst;

  KS_HOST_DEVICE Key key(float distance, int index) const {
    return distance < squaredRadius ? static_cast<Key>(index) : kNoKey<Key>;
  }
  KS_HOST_DEVICE void store(int row, int slot, Key key) const {
    storeIndex(row, slot, static_cast<int>(key));
  }
  KS_HOST_DEVICE void pad(int row, int slot, Key first) const {
    if (padsWithFirst && (first != kNoKey<Key> || candidates(row) > 0)) {
      store(row, slot, first == kNoKey<Key> ? 0 : first);
    } else {
      indices.store(place(row, slot), -1);
    }
  }
  KS_HOST_DEVICE void finish(int row, int found) const { counts.store(row, found); }
};

/// Fills in what is not part of a Search. The call's second output is `counts`.
inline KsStatus unpackBalls(const KsCall& call, Args* args) {
  const auto radius = static_cast<float>(call.params[kRadius].real);
  if (!(radius >= 0)) return {KS_FAILED, "the radius is negative or not a number"};
  args->counts = IndexArray::of(call.outputs[1]);
  args->squaredRadius = radius * radius;
  args->padsWithFirst = call.params[kPadding].integer == kPadWithFirst;
  return kOk;
}

inline KsStatus unpack(const KsCall& call, Args* args) {
  KS_TRY(unpackSearch(call, call.outputs[0], args));
  return unpackBalls(call, args);
}

/// The tuned searches, for callers that make their own arguments. They use only the workspace and the stream
/// of `call`.
KsStatus searchWorkspaceSize(const Args& args, std::size_t* bytes);
KsStatus search(const Args& args, const KsCall& call);
/// Its workspace is that of `kdSearchWorkspaceSize`.
KsStatus searchOnCpu(const Args& args, const KsCall& call);

}  // namespace ks::ball_query
