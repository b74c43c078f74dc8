// The textbook kernels: a thread for each query finds its neighbours, another computes their weights, and a
// thread for each output element blends their features.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/three_interpolate/launchers.h"

namespace ks::three_interpolate {
namespace {

template <class T>
struct ThreeInterpolateWeightsBasic {
  Args<T> args;
  __device__ void operator()(int row, int /*channel*/, std::size_t /*element*/) const { args.weigh(row); }
};

template <class T>
struct ThreeInterpolateForwardBasic {
  Args<T> args;

  __device__ void operator()(int row, int channel, std::size_t element) const {
    const Blend blend = args.blend(row);
    const auto load = [&](int i) { return widen(args.featuresOf(blend.source[i])[channel]); };
    args.interpolated[element] = narrow<T>(blend.of(load(0), load(1), load(2)));
  }
};

template <class T>
KsStatus launchElements(const Args<T>& args, const KsCall& call) {
  KS_TRY(knn::searchBasic(args.search, call));
  KS_TRY(forEachElement(args.search.rows(), 1, streamOf(call), ThreeInterpolateWeightsBasic<T>{args}));
  return forEachElement(args.search.rows(), args.channels, streamOf(call),
                        ThreeInterpolateForwardBasic<T>{args});
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [&](const auto& args) { return launchElements(args, *call); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::three_interpolate
