// Stripes of rows are divided among threads (runs.h). SIMD goes along a contiguous run of elements, so it is
// efficient for any number of channels.
#include "kernels/common/dense/simd.h"
#include "kernels/ops/bias_act/quick.h"
#include "kernels/ops/bias_act/runs.h"

namespace ks::bias_act {
namespace {

// @tparam Kind The activation.
// @tparam T The element type: float, Half or BFloat16.
template <Activation Kind, class S, class T>
void activateStripe(S /*simd*/, const Args<T>& args, const Runs& runs, int task) {
  const Runs::Stripe stripe = runs.stripe(task, args.bias);
  for (int row = stripe.firstRow; row < stripe.endRow; row += runs.rowsInRun) {
    const int start = stripe.start(row);
    S::template forEachVector<Runs::kVectorsAtOnce * S::kLanes>(stripe.length(row), [&](auto n, int at) {
      Floats<n> x = S::template load<n>(args.x + start + at);
#pragma omp simd simdlen(decltype(n)::value)
      for (int i = 0; i < n; ++i) x[i] = fastActivation<Kind, T>(x[i] + stripe.bias[at + i]).value;
      S::template convert<n>(x.data(), args.output + start + at);
    });
  }
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [](const auto& args) {
    return withActivation(args.activation, [&](auto kind) {
      const Runs runs(args.rows, args.channels);
#pragma omp parallel for schedule(static) if (runs.tasks() > 1)
      for (int task = 0; task < runs.tasks(); ++task)
        withSimd([=](auto simd) { activateStripe<decltype(kind)::value>(simd, args, runs, task); });
      return kOk;
    });
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::bias_act
