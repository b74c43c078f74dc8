// The hash table that both kernels keep in their workspace: open addressing, at most half full.
#pragma once

#include <kernelscope.h>

#include <cmath>

struct Slot {
  unsigned long long key;  // 0 while the slot is empty
  int count;
  float sum[3];  // of the points' offsets from the voxel's corner, which keeps the sums precise
};

inline int64_t slotsFor(const KsCall* call) {
  int64_t slots = 2;
  while (slots < 2 * call->inputs[0].shape[0]) slots *= 2;
  return slots;
}

inline KsStatus tableBytes(const KsCall* call, size_t* bytes) {
  *bytes = slotsFor(call) * sizeof(Slot);
  return {KS_OK, nullptr};
}

// A key has 21 bits for each axis, so a cloud may reach a million voxels from the origin.
constexpr int kCellBits = 21;
constexpr int64_t kCellBias = 1 << (kCellBits - 1);

KS_INLINE unsigned long long keyOf(const float* point, float scale) {
  unsigned long long key = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const auto cell = static_cast<int64_t>(floorf(point[axis] * scale)) + kCellBias;
    key = (key << kCellBits) | (cell & ((2 * kCellBias) - 1));
  }
  return key;
}

KS_INLINE float cornerOf(unsigned long long key, int axis, float size) {
  const auto cell = static_cast<int64_t>(key >> ((2 - axis) * kCellBits)) & ((2 * kCellBias) - 1);
  return static_cast<float>(cell - kCellBias) * size;
}

KS_INLINE int64_t firstSlotOf(unsigned long long key, int64_t slots) {
  return static_cast<int64_t>(((key ^ (key >> 29U)) * 0x9E3779B97F4A7C15ULL) >> 32U) & (slots - 1);
}

KS_INLINE void writeVoxel(const Slot& slot, float size, float* mean, int32_t* count) {
  for (int axis = 0; axis < 3; ++axis)
    mean[axis] = cornerOf(slot.key, axis, size) + (slot.sum[axis] / static_cast<float>(slot.count));
  *count = slot.count;
}
