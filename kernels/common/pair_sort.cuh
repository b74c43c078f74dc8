#pragma once

#include "kernels/common/device.cuh"

namespace ks {

/// A radix sort of 64-bit keys with 32-bit values, stable, over buffers in the caller's workspace.
struct PairSort {
  unsigned long long* keys[2];
  int* values[2];
  void* scratch;
  std::size_t scratchBytes;
  int count;

  KsStatus allocate(WorkspaceAllocator& allocator, int items);
  /// Sorts keys[0] and values[0], by the keys' low `bits`, and says where the sorted values are.
  KsStatus run(int bits, cudaStream_t stream, const int** sorted) const;
};

/// The bits that tell `count` things apart.
inline int bitsFor(int count) { return count <= 1 ? 0 : 32 - __builtin_clz(count - 1); }

}  // namespace ks
