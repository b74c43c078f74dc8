// The textbook kernel: a thread for each output element.
#include "kernels/common/channels_first/launchers.h"
#include "kernels/common/each_element.cuh"

namespace ks::channels_first {
namespace {

template <class T, int Taps>
struct GatherChannelsFirstBasic {
  Args<T, Taps> args;

  __device__ void operator()(int plane, int place, std::size_t element) const {
    const int cloud = plane / args.channels;
    const T* features = args.featuresOf(cloud, plane % args.channels);
    const Column<Taps> column = args.columnOf(cloud, place);
    args.result[element] =
        column.template combine<T>([&](int tap) { return features[max(column.point[tap], 0)]; });
  }
};

template <class T, int Taps>
KsStatus launchElements(const Args<T, Taps>& args, cudaStream_t stream) {
  return forEachElement(args.batch * args.channels, args.columns, stream,
                        GatherChannelsFirstBasic<T, Taps>{args});
}

KsStatus launch(const KsCall* call) {
  return withArgs(*call, [&](const auto& args) { return launchElements(args, streamOf(*call)); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::channels_first
