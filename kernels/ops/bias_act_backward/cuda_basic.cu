// The textbook kernel: a thread for each element, which calls the CUDA math library and adds to the bias
// gradient with an atomic.
#include "kernels/common/dense/sums.cuh"
#include "kernels/ops/bias_act/formulas.h"

namespace ks::bias_act_backward {
namespace {

// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct BiasActBackwardBasic {
  Args<T> args;
  float* sums;

  __device__ void operator()(int /*row*/, int channel, std::size_t element) const {
    const float z = widen(args.x[element]) + widen(args.bias[channel]);
    const float term = widen(args.gradient[element]) * bias_act::byDefinition(args.activation, z).slope;
    args.output[element] = narrow<T>(term);
    atomicAdd(sums + channel, term);
  }
};

template <class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  return sumInto(args.biasGradient, args.channels, call, [&](float* sums) {
    return forEachElement(args.rows, args.channels, streamOf(call), BiasActBackwardBasic<T>{args, sums});
  });
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, *call); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, sumsWorkspaceSize<1>, launch};

}  // namespace ks::bias_act_backward
