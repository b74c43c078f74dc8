#pragma once

#include "kernels/common/device.cuh"

namespace ks {

/// CUB's stable radix sort of 64-bit keys with 32-bit values, with its double buffers in the workspace.
struct PairSort {
  unsigned long long* keys[2];
  int* values[2];
  void* scratch;
  std::size_t scratchBytes;
  int count;

  KsStatus allocate(WorkspaceAllocator& allocator, int items);
  /// Sorts keys[0] and values[0] by the low `bits` bits of the keys. `sorted` receives whichever of the two
  /// value buffers holds the result.
  KsStatus run(int bits, cudaStream_t stream, const int** sorted) const;
};

/// The number of bits needed to represent the values from 0 to `count` - 1.
inline int bitsFor(int count) { return count <= 1 ? 0 : 32 - __builtin_clz(count - 1); }

}  // namespace ks
