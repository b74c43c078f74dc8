#pragma once

#include "kernels/common/launcher.h"

namespace ks {

/// A tensor of int64 or int32 indices.
struct IndexArray {
  void* data;
  bool wide;  ///< true for int64

  static IndexArray of(const KsTensor& tensor) { return {tensor.data, tensor.type_bits == 64}; }

  KS_HOST_DEVICE void store(std::size_t slot, int index) const {
    if (wide) {
      static_cast<std::int64_t*>(data)[slot] = index;
    } else {
      static_cast<std::int32_t*>(data)[slot] = index;
    }
  }
  /// Returns the index in `slot`, or -1 if it is outside [0, count).
  KS_HOST_DEVICE int load(std::size_t slot, int count) const {
    const std::int64_t index =
        wide ? static_cast<const std::int64_t*>(data)[slot] : static_cast<const std::int32_t*>(data)[slot];
    return index >= 0 && index < count ? static_cast<int>(index) : -1;
  }
};

}  // namespace ks
