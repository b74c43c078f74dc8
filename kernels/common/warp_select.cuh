// Top-K selection by one warp, which keeps the K smallest keys seen so far sorted in its registers.
#pragma once

#include <type_traits>

#include "kernels/common/device.cuh"
#include "kernels/common/search.h"

namespace ks {

/// `warpId`, in a form that the compiler knows to be the same in all lanes. Code that branches on it then
/// needs no check for divergence before each shuffle, and can use the uniform registers.
__device__ inline int uniformWarpId() { return __shfl_sync(kAllLanes, warpId(), 0); }

/// One compare-exchange step of a bitonic network, with the lane at `laneId() ^ step`.
template <class Key>
__device__ Key compareExchange(Key key, int step, bool keepsMin) {
  const Key other = __shfl_xor_sync(kAllLanes, key, step);
  if constexpr (sizeof(Key) == 4) {
    return keepsMin ? min(key, other) : max(key, other);  // one instruction
  } else {
    return (other < key) == keepsMin ? other : key;
  }
}

/// Sorts a bitonic sequence of one key per lane.
template <class Key>
__device__ Key sortBitonic(Key key, bool ascending) {
#pragma unroll
  for (int step = kWarp / 2; step > 0; step /= 2)
    key = compareExchange(key, step, ((laneId() & step) == 0) == ascending);
  return key;
}

/// A bitonic sort of one key per lane, with the largest in lane 0.
template <class Key>
__device__ Key sortDescending(Key key) {
#pragma unroll
  for (int size = 2; size <= kWarp; size *= 2) {
    // Comparing mirrored lanes first lets every run be sorted the same way, which needs fewer predicates.
    key = compareExchange(key, size - 1, (laneId() & (size / 2)) != 0);
#pragma unroll
    for (int step = size / 4; step > 0; step /= 2) key = compareExchange(key, step, (laneId() & step) != 0);
  }
  return key;
}

/// The same for keys of 64 bits, in half of the instructions. It sorts the top bits of each key together with
/// its lane, and then fetches the keys. Only if those bits leave two keys out of order are the keys sorted.
__device__ inline unsigned long long sortDescendingByPrefix(unsigned long long key) {
  const unsigned source = sortDescending((static_cast<unsigned>(key >> 32) & ~(kWarp - 1U)) | laneId());
  key = __shfl_sync(kAllLanes, key, source % kWarp);
  return __any_sync(kAllLanes, key < __shfl_down_sync(kAllLanes, key, 1)) ? sortDescending(key) : key;
}

/// The i-th smallest key is in lane i % 32, in the register ("layer") i / 32. The whole warp must call every
/// member function together.
/// @tparam Key An unsigned integer type.
/// @tparam KeysPerLane The number of layers. The warp holds up to 32 * KeysPerLane keys.
template <class Key, int KeysPerLane>
class WarpSelect {
 public:
  /// Keeps the `count` smallest keys that are at least `floor`.
  __device__ WarpSelect(int count, Key floor) : last_(count - 1), floor_(floor) {
#pragma unroll
    for (int layer = 0; layer < KeysPerLane; ++layer) held_[layer] = kNoKey<Key>;
  }

  /// The `count`-th smallest key so far, or a lower limit. Only a smaller key can still be selected.
  __device__ Key worst() const { return worst_; }
  __device__ Key held(int layer) const { return held_[layer]; }

  /// Offers one key from each lane.
  __device__ void offer(Key key) {
    const bool better = key < worst_ && (KeysPerLane * kWarp < kKeysPerPass || key >= floor_);
    unsigned lanes = __ballot_sync(kAllLanes, better);
    if (lanes == 0) return;
    if (__popc(lanes) > kMaxInserted) {
      merge(better ? key : kNoKey<Key>);
    } else {
      while (lanes != 0) insert(__shfl_sync(kAllLanes, key, popLane(lanes)));
    }
    Key lastLayer = held_[0];
#pragma unroll
    for (int layer = 1; layer < KeysPerLane; ++layer)
      lastLayer = last_ / kWarp == layer ? held_[layer] : lastLayer;
    restrictTo(__shfl_sync(kAllLanes, lastLayer, last_ % kWarp));
  }

  /// Ignores all keys from `limit` on. At least `count` smaller ones must be offered, or else be held
  /// already.
  __device__ void restrictTo(Key limit) { worst_ = min(worst_, limit); }

 private:
  // Up to this many new keys are inserted one by one. With one layer an insertion takes 2 shuffles, and a
  // bitonic merge of any number takes 21.
  static constexpr int kMaxInserted = 6;

  __device__ void merge(Key key) {
    if constexpr (sizeof(Key) == sizeof(unsigned)) {
      key = sortDescending(key);
    } else {
      key = sortDescendingByPrefix(key);
    }
#pragma unroll
    for (int layer = 0; layer < KeysPerLane; ++layer) {
      const Key larger = max(held_[layer], key);
      held_[layer] = sortBitonic(min(held_[layer], key), true);
      if (layer + 1 < KeysPerLane) key = sortBitonic(larger, false);
    }
  }

  __device__ void insert(Key key) {
    Key carried = 0;  // in lane 0, the last key of the layer before
#pragma unroll
    for (int layer = 0; layer < KeysPerLane; ++layer) {
      const Key rotated = __shfl_sync(kAllLanes, held_[layer], (laneId() + kWarp - 1) % kWarp);
      if (key < held_[layer]) held_[layer] = max(key, laneId() == 0 ? carried : rotated);
      carried = rotated;
    }
  }

  Key held_[KeysPerLane];
  Key worst_ = kNoKey<Key>;
  const int last_;
  const Key floor_;
};

/// Finds and stores the neighbours of one query with one warp. `scan(select)` must offer the key of every
/// candidate point. It is called once for each kKeysPerPass neighbours.
/// @tparam KeysPerLane As chosen by `withKeysPerLane`.
/// @tparam Args The op's arguments, which define its keys (see search.h).
template <int KeysPerLane, class Args, class Scan>
__device__ void searchRowByWarp(const Args& args, int row, bool hasCandidates, Scan scan) {
  using Key = typename Args::Key;
  int found = 0;
  Key first = kNoKey<Key>;
  Key floor = 0;
  for (bool more = hasCandidates; more;) {
    const int wanted = min(args.neighbours - found, KeysPerLane * kWarp);
    WarpSelect<Key, KeysPerLane> select(wanted, floor);
    scan(select);
    if (found == 0) first = __shfl_sync(kAllLanes, select.held(0), 0);
#pragma unroll
    for (int layer = 0; layer < KeysPerLane; ++layer) {
      const bool isKept = (layer * kWarp) + laneId() < wanted && select.held(layer) != kNoKey<Key>;
      if (isKept) args.store(row, found + laneId(), select.held(layer));
      found += __popc(__ballot_sync(kAllLanes, isKept));
    }
    floor = select.worst() + 1;
    more = KeysPerLane * kWarp == kKeysPerPass && select.worst() != kNoKey<Key> && found < args.neighbours;
  }
  for (int slot = found + laneId(); slot < args.neighbours; slot += kWarp) args.pad(row, slot, first);
  if (laneId() == 0) args.finish(row, found);
}

/// Calls `launch` with the smallest KeysPerLane that holds `neighbours` keys, as a std::integral_constant.
template <class Launch>
auto withKeysPerLane(int neighbours, Launch launch) {
  if (neighbours <= kWarp) return launch(std::integral_constant<int, 1>());
  if (neighbours <= 2 * kWarp) return launch(std::integral_constant<int, 2>());
  if (neighbours <= 4 * kWarp) return launch(std::integral_constant<int, 4>());
  return launch(std::integral_constant<int, kKeysPerPass / kWarp>());
}

}  // namespace ks
