// The textbook kernels: a thread for each query finds its neighbours, another computes their weights, and a
// thread for each output element blends their features.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/three_interpolate/launchers.h"

namespace ks::three_interpolate {
namespace {

struct ThreeInterpolateWeightsBasic {
  Args args;
  __device__ void operator()(int row, int /*channel*/, std::size_t /*element*/) const { args.weigh(row); }
};

struct ThreeInterpolateForwardBasic {
  Args args;

  __device__ void operator()(int row, int channel, std::size_t element) const {
    const Blend blend = args.blend(row);
    const auto load = [&](int i) { return args.featuresOf(blend.source[i])[channel]; };
    args.interpolated[element] = blend.of(load(0), load(1), load(2));
  }
};

KsStatus launch(const KsCall* call) {
  Args args;
  KS_TRY(unpack(*call, &args));
  KS_TRY(knn::searchBasic(args.search, *call));
  KS_TRY(forEachElement(args.search.rows(), 1, streamOf(*call), ThreeInterpolateWeightsBasic{args}));
  return forEachElement(args.search.rows(), args.channels, streamOf(*call),
                        ThreeInterpolateForwardBasic{args});
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::three_interpolate
