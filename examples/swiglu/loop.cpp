// Step 3: one loop, which reads each input once and needs no temporary.
#include <kernelscope.h>

#include <cmath>

namespace {

KsStatus launch(const KsCall* call) {
  const auto* gate = static_cast<const float*>(call->inputs[0].data);
  const auto* value = static_cast<const float*>(call->inputs[1].data);
  auto* gated = static_cast<float*>(call->outputs[0].data);
  const auto beta = static_cast<float>(call->params[2].real);
  const int64_t count = ks_elements(&call->outputs[0]);
#pragma omp parallel for
  for (int64_t i = 0; i < count; ++i) {
    const float z = beta * gate[i];
    gated[i] = z / (1 + std::exp(-z)) * value[i];
  }
  return {KS_OK, nullptr};
}

}  // namespace

KS_KERNEL(swiglu, KS_DEVICE_CPU, nullptr, launch, nullptr);
