// The same table, filled with atomics. The voxels come out in another order on every call.
#include "table.h"

#ifndef THREADS
#define THREADS 256
#endif

namespace {

__global__ void insertPoints(const float* points, int64_t count, float size, float scale, Slot* table,
                             int64_t slots) {
  const int64_t i = int64_t{blockIdx.x} * THREADS + threadIdx.x;
  if (i >= count) return;
  const float* point = points + 3 * i;
  const auto key = keyOf(point, scale);
  int64_t at = firstSlotOf(key, slots);
  while (true) {
    const auto found = atomicCAS(&table[at].key, 0, key);
    if (found == 0 || found == key) break;
    at = (at + 1) & (slots - 1);
  }
  atomicAdd(&table[at].count, 1);
  for (int axis = 0; axis < 3; ++axis)
    atomicAdd(&table[at].sum[axis], point[axis] - cornerOf(key, axis, size));
}

__global__ void writeVoxels(const Slot* table, int64_t slots, float size, float* means, int32_t* counts,
                            unsigned long long* voxels) {
  const int64_t at = int64_t{blockIdx.x} * THREADS + threadIdx.x;
  if (at >= slots || table[at].key == 0) return;
  const auto voxel = atomicAdd(voxels, 1);
  writeVoxel(table[at], size, means + 3 * voxel, counts + voxel);
}

KsStatus launch(const KsCall* call) {
  const auto stream = static_cast<cudaStream_t>(call->stream);
  const int64_t count = call->inputs[0].shape[0];
  const int64_t slots = slotsFor(call);
  const double size = call->params[0].real;
  auto* table = static_cast<Slot*>(call->workspace);
  auto* voxels = static_cast<unsigned long long*>(call->outputs[2].data);
  cudaMemsetAsync(table, 0, slots * sizeof(Slot), stream);
  cudaMemsetAsync(voxels, 0, sizeof(*voxels), stream);
  insertPoints<<<(count + THREADS - 1) / THREADS, THREADS, 0, stream>>>(
      static_cast<const float*>(call->inputs[0].data), count, size, 1 / size, table, slots);
  writeVoxels<<<(slots + THREADS - 1) / THREADS, THREADS, 0, stream>>>(
      table, slots, size, static_cast<float*>(call->outputs[0].data),
      static_cast<int32_t*>(call->outputs[1].data), voxels);
  return {KS_OK, nullptr};
}

}  // namespace

KS_KERNEL(voxel_means, KS_DEVICE_CUDA, tableBytes, launch, nullptr);
