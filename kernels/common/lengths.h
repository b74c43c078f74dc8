#pragma once

#include "kernels/common/launcher.h"

namespace ks {

/// The points in one cloud of a batch. Clamped, since a GPU launcher cannot check `lengths` beforehand.
KS_HOST_DEVICE inline int cloudLength(const std::int64_t* lengths, int cloud, int count) {
  if (lengths == nullptr || lengths[cloud] > count) return count;
  return lengths[cloud] < 0 ? 0 : static_cast<int>(lengths[cloud]);
}

}  // namespace ks
