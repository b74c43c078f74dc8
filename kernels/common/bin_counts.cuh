// The histogram of a counting sort, in global memory. In scans, among duplicates and in the core of a
// heavy-tailed cloud, many points hit the same bin, and their atomics would serialise.
#pragma once

#include "kernels/common/device.cuh"

namespace ks {

/// What a lane passes if it has nothing to count.
constexpr unsigned kNoBin = ~0U;

/// Increments a bin, and returns this thread's rank within it. The whole warp must call it, and takes one
/// atomic for each bin.
__device__ inline int rankInBin(int* bins, unsigned bin) {
  const unsigned peers = __match_any_sync(kAllLanes, bin);
  const int leader = __ffs(peers) - 1;
  int before = 0;
  if (bin != kNoBin && laneId() == leader) before = atomicAdd(bins + bin, __popc(peers));
  return __shfl_sync(kAllLanes, before, leader) + lanesBefore(peers);
}

/// Counts without ranks, so that a whole block can take one atomic for a crowded bin. A bin that two lanes of
/// a warp hit together claims an entry of this direct-mapped cache in shared memory, if that is still free.
/// The whole block must call every member function.
/// @tparam Threads The size of the block, and of the cache.
template <int Threads>
class BinCache {
 public:
  __device__ void clear() {
    bins_[threadIdx.x] = kNoBin;
    counts_[threadIdx.x] = 0;
    __syncthreads();
  }

  __device__ void increment(int* bins, unsigned bin) {
    const unsigned peers = __match_any_sync(kAllLanes, bin);
    const int count = bin == kNoBin ? 0 : __popc(peers);
    const bool anyRepeats = __any_sync(kAllLanes, count > 1);
    if (count == 0 || laneId() != __ffs(peers) - 1) return;
    const unsigned entry = __umulhi(bin * 0x9e3779b9U, Threads);
    const unsigned claim = count > 1 ? bin : kNoBin;
    const unsigned held = anyRepeats ? atomicCAS(bins_ + entry, kNoBin, claim) : kNoBin;
    if ((held == kNoBin ? claim : held) == bin) {
      atomicAdd(counts_ + entry, count);
    } else {
      atomicAdd(bins + bin, count);
    }
  }

  __device__ void flush(int* bins) const {
    __syncthreads();
    if (bins_[threadIdx.x] != kNoBin) atomicAdd(bins + bins_[threadIdx.x], counts_[threadIdx.x]);
  }

 private:
  unsigned bins_[Threads];
  int counts_[Threads];
};

}  // namespace ks
