#pragma once

#include "kernels/common/search.h"

namespace ks {

/// A max-heap of the smallest keys that one thread has seen.
/// @tparam Key An unsigned integer type.
/// @tparam Capacity The largest `count`.
template <class Key, int Capacity>
class KeyHeap {
 public:
  /// Keeps the `count` smallest keys that are at least `floor`.
  KS_HOST_DEVICE KeyHeap(int count, Key floor) : count_(count), floor_(floor) {
    for (int i = 0; i < count; ++i) keys_[i] = kNoKey<Key>;
  }

  /// The largest key held. Only a smaller key can enter the heap.
  KS_HOST_DEVICE Key worst() const { return worst_; }
  KS_HOST_DEVICE void offer(Key key) {
    if (key < worst_ && key >= floor_) worst_ = replaceTop(key, count_);
  }

  /// Sorts the keys in ascending order, padded with kNoKey. No key may be offered afterwards.
  KS_HOST_DEVICE const Key* sorted() {
    for (int size = count_ - 1; size > 0; --size) {
      const Key top = keys_[0];
      replaceTop(keys_[size], size);
      keys_[size] = top;
    }
    return &keys_[0];
  }

 private:
  KS_HOST_DEVICE Key replaceTop(Key key, int size) {
    int hole = 0;
    for (int child = 1; child < size; child = (2 * hole) + 1) {
      child += child + 1 < size && keys_[child + 1] > keys_[child] ? 1 : 0;
      if (keys_[child] <= key) break;
      keys_[hole] = keys_[child];
      hole = child;
    }
    keys_[hole] = key;
    return keys_[0];
  }

  Key keys_[Capacity];  // NOLINT(*-avoid-c-arrays): std::array is not for device code
  Key worst_ = kNoKey<Key>;
  int count_;
  Key floor_;
};

/// Finds and stores the neighbours of one query on one thread. `scan(heap)` must offer the heap the key of
/// every candidate point. It is called once for each `Capacity` neighbours.
/// @tparam Capacity The size of the heap.
/// @tparam Args The op's arguments, which define its keys (see search.h).
template <int Capacity, class Args, class Scan>
KS_HOST_DEVICE void searchRowByThread(const Args& args, int row, Scan scan) {
  using Key = typename Args::Key;
  int found = 0;
  Key first = kNoKey<Key>;
  Key floor = 0;
  for (bool more = args.candidates(row) > 0; more;) {
    const int wanted = args.neighbours - found < Capacity ? args.neighbours - found : Capacity;
    KeyHeap<Key, Capacity> heap(wanted, floor);
    scan(heap);
    const Key* keys = heap.sorted();
    if (found == 0) first = keys[0];
    for (int i = 0; i < wanted && keys[i] != kNoKey<Key>; ++i) args.store(row, found++, keys[i]);
    floor = heap.worst() + 1;
    more = heap.worst() != kNoKey<Key> && found < args.neighbours;
  }
  for (int slot = found; slot < args.neighbours; ++slot) args.pad(row, slot, first);
  args.finish(row, found);
}

}  // namespace ks
