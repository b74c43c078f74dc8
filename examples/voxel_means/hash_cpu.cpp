// One pass fills a hash table, and a second writes its occupied slots in the table's order.
#include <cstring>

#include "table.h"

namespace {

KsStatus launch(const KsCall* call) {
  const int64_t slots = slotsFor(call);
  const auto size = static_cast<float>(call->params[0].real);
  const auto scale = static_cast<float>(1 / call->params[0].real);
  auto* table = static_cast<Slot*>(call->workspace);
  std::memset(table, 0, slots * sizeof(Slot));
  for (int64_t i = 0; i < call->inputs[0].shape[0]; ++i) {
    const float* point = static_cast<const float*>(call->inputs[0].data) + (3 * i);
    const auto key = keyOf(point, scale);
    int64_t at = firstSlotOf(key, slots);
    while (table[at].key != 0 && table[at].key != key) at = (at + 1) & (slots - 1);
    table[at].key = key;
    ++table[at].count;
    for (int axis = 0; axis < 3; ++axis) table[at].sum[axis] += point[axis] - cornerOf(key, axis, size);
  }
  // The outputs have room for the upper bound, and the last one takes the length that was used.
  int64_t voxels = 0;
  for (int64_t at = 0; at < slots; ++at) {
    if (table[at].key == 0) continue;
    writeVoxel(table[at], size, static_cast<float*>(call->outputs[0].data) + (3 * voxels),
               static_cast<int32_t*>(call->outputs[1].data) + voxels);
    ++voxels;
  }
  *static_cast<int64_t*>(call->outputs[2].data) = voxels;
  return {KS_OK, nullptr};
}

}  // namespace

KS_KERNEL(voxel_means, KS_DEVICE_CPU, tableBytes, launch, nullptr);
