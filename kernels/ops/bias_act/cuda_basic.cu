// The textbook kernel: a thread for each element, which calls the CUDA math library.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/bias_act/formulas.h"

namespace ks::bias_act {
namespace {

// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct BiasActForwardBasic {
  Args<T> args;

  __device__ void operator()(int /*row*/, int channel, std::size_t element) const {
    args.output[element] =
        narrow<T>(byDefinition(args.activation, widen(args.x[element]) + widen(args.bias[channel])).value);
  }
};

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  return forEachElement(args.rows, args.channels, stream, BiasActForwardBasic<T>{args});
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::bias_act
