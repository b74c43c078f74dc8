// The textbook kernels: a thread for each element of each gradient.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool_backward {
namespace {

// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct BevPoolBackwardDepthBasic {
  Args<T> args;

  __device__ void operator()(int point, int /*channel*/, std::size_t /*element*/) const {
    const int cell = args.cellOf(point);
    const T* features = args.features + (args.pixelOf(point) * args.channels);
    float sum = 0;
    for (int c = 0; c < args.channels && cell >= 0; ++c)
      sum += widen(args.gradient[(cell * args.channels) + c]) * widen(features[c]);
    args.depthGradient[point] = narrow<T>(sum);
  }
};

template <class T>
struct BevPoolBackwardFeaturesBasic {
  Args<T> args;

  __device__ void operator()(int pixel, int channel, std::size_t element) const {
    const int item = pixel / (args.cameras * args.area());
    float sum = 0;
    for (int d = 0, point = args.nearestPointOf(pixel); d < args.depths; ++d, point += args.area()) {
      if (const int cell = args.cellOf(point, item); cell >= 0)
        sum += widen(args.depth[point]) * widen(args.gradient[(cell * args.channels) + channel]);
    }
    args.featureGradient[element] = narrow<T>(sum);
  }
};

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  KS_TRY(forEachElement(args.points(), 1, stream, BevPoolBackwardDepthBasic<T>{args}));
  return forEachElement(args.pixels(), args.channels, stream, BevPoolBackwardFeaturesBasic<T>{args});
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::bev_pool_backward
