#include <cub/device/device_radix_sort.cuh>

#include "kernels/common/pair_sort.cuh"

namespace ks {

KsStatus PairSort::allocate(WorkspaceAllocator& allocator, int items) {
  count = items;
  for (int side = 0; side < 2; ++side) {
    keys[side] = allocator.take<unsigned long long>(count);
    values[side] = allocator.take<int>(count);
  }
  cub::DoubleBuffer<unsigned long long> keyBuffers(keys[0], keys[1]);
  cub::DoubleBuffer<int> valueBuffers(values[0], values[1]);
  KS_TRY(status(cub::DeviceRadixSort::SortPairs(nullptr, scratchBytes, keyBuffers, valueBuffers, count)));
  scratch = allocator.take<std::byte>(scratchBytes);
  return kOk;
}

KsStatus PairSort::run(int bits, cudaStream_t stream, const int** sorted) const {
  cub::DoubleBuffer<unsigned long long> keyBuffers(keys[0], keys[1]);
  cub::DoubleBuffer<int> valueBuffers(values[0], values[1]);
  std::size_t bytes = scratchBytes;
  KS_TRY(status(
      cub::DeviceRadixSort::SortPairs(scratch, bytes, keyBuffers, valueBuffers, count, 0, bits, stream)));
  *sorted = valueBuffers.Current();
  return kOk;
}

}  // namespace ks
