// The textbook kernels. In the plain correlation, a thread for each element of the features gathers both of
// its gradients. In the normalised one, a thread takes all of a group's channels at one pixel of one view.
#include "kernels/common/each_element.cuh"
#include "kernels/ops/correlation/norms.cuh"
#include "kernels/ops/correlation_backward/view.cuh"

namespace ks::correlation_backward {
namespace {

// @tparam T The element type: float, Half or BFloat16.
template <class T>
struct CorrelationBackwardBasic {
  Args<T> args;

  __device__ void operator()(int plane, int pixel, std::size_t element) const {
    const int x = pixel % args.width;
    int at = ((plane / args.channels) * args.disparities * args.area()) + pixel;
    float left = 0;
    float right = 0;
    for (int d = 0; d < args.disparities; ++d, at += args.area()) {
      if (x >= d) left += widen(args.gradient[at]) * widen(args.right[element - d]);
      if (x + d < args.width) right += widen(args.gradient[at + d]) * widen(args.left[element + d]);
    }
    args.leftGradient[element] = narrow<T>(left * args.scale());
    args.rightGradient[element] = narrow<T>(right * args.scale());
  }
};

template <class T>
KsStatus run(const Args<T>& args, cudaStream_t stream) {
  return forEachElement(args.groups * args.channels, args.area(), stream, CorrelationBackwardBasic<T>{args});
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, streamOf(*call)); });
}

// In both of these kernels, `row` counts the two views of each group.
template <class T>
struct CorrelationNormsBasic {
  Args<T> args;
  float* inverseNorms;

  __device__ void operator()(int row, int pixel, std::size_t element) const {
    const View<T> view(args, row / 2, row % 2 != 0);
    inverseNorms[element] =
        correlation::inverseNormOf(correlation::sumOfSquares(view.own + pixel, view.channels, view.area()));
  }
};

template <class T>
struct NormalizedCorrelationBackwardBasic {
  Args<T> args;
  const float* inverseNorms;

  __device__ void operator()(int row, int pixel, std::size_t /*element*/) const {
    const View<T> view(args, row / 2, row % 2 != 0);
    const int area = view.area();
    const auto ofUnitVector = [&](int c) {
      return view.gather(c, pixel, [&](int match) { return inverseNorms[((row ^ 1) * area) + match]; });
    };
    float dot = 0;
    for (int c = 0; c < view.channels; ++c) dot += widen(view.own[(c * area) + pixel]) * ofUnitVector(c);
    const auto project =
        correlation::Projection::of(correlation::sumOfSquares(view.own + pixel, view.channels, area), dot);
    for (int c = 0; c < view.channels; ++c)
      view.output[(c * area) + pixel] =
          narrow<T>(project(widen(view.own[(c * area) + pixel]), ofUnitVector(c)));
  }
};

template <class T>
KsStatus runNormalized(const Args<T>& args, const KsCall& call) {
  float* norms = nullptr;
  KS_TRY(workspaceOf(call, args.normCount(), &norms));
  if (args.groups > INT_MAX / 2) return {KS_UNSUPPORTED, "the batch has 2^30 groups"};
  KS_TRY(forEachElement(2 * args.groups, args.area(), streamOf(call), CorrelationNormsBasic<T>{args, norms}));
  return forEachElement(2 * args.groups, args.area(), streamOf(call),
                        NormalizedCorrelationBackwardBasic<T>{args, norms});
}

KsStatus launchNormalized(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return runNormalized(args, *call); });
}

}  // namespace

const KsKernel kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA, nullptr, launch};

}  // namespace ks::correlation_backward

const KsKernel ks::normalized_correlation_backward::kCudaBasicKernel{KS_ABI_VERSION, KS_DEVICE_CUDA,
                                                                     correlation_backward::normsWorkspaceSize,
                                                                     correlation_backward::launchNormalized};
