// Stripes of rows are divided among threads (runs.h). SIMD goes along a contiguous run of elements, so it is
// efficient for any number of channels.
#include "kernels/common/dense/float_run.h"
#include "kernels/ops/bias_act/quick.h"
#include "kernels/ops/bias_act/runs.h"

namespace ks::bias_act {
namespace {

// @tparam Kind The activation.
// @tparam T The element type: float, Half or BFloat16.
template <Activation Kind, class T>
KS_SIMD_TEMPLATE void activateStripe(const Args<T>& args, const Runs& runs, int task) {
  const Runs::Stripe stripe = runs.stripe(task, args.bias);
  FloatRun<T, Runs::kMaxLength> in;
  FloatRun<T, Runs::kMaxLength> out;
  for (int row = stripe.firstRow; row < stripe.endRow; row += runs.rowsInRun) {
    const int length = stripe.length(row);
    const float* x = in.read(args.x + stripe.start(row), length);
    float* y = out.outputBuffer(args.output + stripe.start(row));
#pragma omp simd
    for (int i = 0; i < length; ++i) y[i] = fastActivation<Kind>(x[i] + stripe.bias[i]).value;
    out.write(args.output + stripe.start(row), length);
  }
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [](const auto& args) {
    return withActivation(args.activation, [&](auto kind) {
      const Runs runs(args.rows, args.channels);
#pragma omp parallel for schedule(static) if (runs.tasks() > 1)
      for (int task = 0; task < runs.tasks(); ++task) activateStripe<decltype(kind)::value>(args, runs, task);
      return kOk;
    });
  });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::bias_act
