// The textbook kernel: a thread for each output element.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/group_points/launchers.h"

namespace ks::group_points {
namespace {

template <class T>
struct GroupPointsForwardBasic {
  Args<T> args;

  __device__ void operator()(int row, int channel, std::size_t element) const {
    T value{};
    if (const int source = args.source(row); source >= 0) {
      value = args.featuresOf(source)[channel];
      if (args.centres != nullptr && channel < 3)
        value = narrow<T>(widen(value) - args.centreOf(row)[channel]);
    }
    args.grouped[element] = value;
  }
};

template <class T>
KsStatus launchElements(const Args<T>& args, cudaStream_t stream) {
  return forEachElement(args.rows, args.channels, stream, GroupPointsForwardBasic<T>{args});
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [&](const auto& args) { return launchElements(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::group_points
