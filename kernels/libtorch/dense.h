#pragma once

#include "kernels/common/dense/elements.h"
#include "kernels/libtorch/tensor.h"

namespace ks {

/// The launcher of a dense op's reference. It declines the sizes that the other variants do.
template <void (*Body)(const KsCall&)>
constexpr KsKernel referenceKernel() noexcept {
  return {KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, [](const KsCall* call) {
            KS_TRY(checkSizes(*call));
            return runWithTorch(*call, [&] { Body(*call); });
          }};
}

}  // namespace ks
