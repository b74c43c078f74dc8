// The textbook kernel: a thread for each element of the gradient, and one atomic for each of its indices.
#include "kernels/common/scatter/sums.cuh"

namespace ks::scatter {
namespace {

template <class T, Layout Which>
struct ScatterBackwardBasic {
  Args<T> args;
  float* sums;

  // With the channels first, the gradient is a matrix of B * C planes by one cloud's rows.
  __device__ void operator()(int outer, int inner, std::size_t element) const {
    constexpr bool kFirst = Which == Layout::ChannelsFirst;
    const int row = kFirst ? ((outer / args.channels) * args.rowsPerCloud()) + inner : outer;
    const int channel = kFirst ? outer % args.channels : inner;
    const float value = widen(args.gradient[element]);
    for (int entry = row * args.indicesPerRow; entry < (row + 1) * args.indicesPerRow; ++entry) {
      const int target = args.target(entry);
      if (target >= 0) atomicAdd(sums + args.resultOffset(target, channel), args.weight(entry) * value);
    }
  }
};

template <Layout Which, class T>
KsStatus addElements(const Args<T>& args, const KsCall& call) {
  if (args.ordered) return {KS_UNSUPPORTED, "the textbook kernel adds with atomics only"};
  const int inner = Which == Layout::ChannelsFirst ? args.rowsPerCloud() : args.channels;
  const int outer = args.batch * (Which == Layout::ChannelsFirst ? args.channels : args.rowsPerCloud());
  return sumIntoResult(args, call, [&](float* sums) {
    return forEachElement(outer, inner, streamOf(call), ScatterBackwardBasic<T, Which>{args, sums});
  });
}

template <Layout Which>
KsStatus launch(const KsCall* call) {
  return withArgs(*call, Which, [&](const auto& args) { return addElements<Which>(args, *call); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, resultWorkspaceSize,
                                launch<Layout::ChannelsLast>};
const KsKernel channels_first::kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, resultWorkspaceSize,
                                                launch<Layout::ChannelsFirst>};

}  // namespace ks::scatter
