// The work is partitioned as in the forward pass. Each stripe of rows computes a partial sum of the bias
// gradient, and the partial sums are then added in order.
#include "kernels/common/dense/float_run.h"
#include "kernels/ops/bias_act/quick.h"
#include "kernels/ops/bias_act/runs.h"

namespace ks::bias_act_backward {
namespace {

using bias_act::Runs;

// @tparam Kind The activation.
// @tparam T The element type: float, Half or BFloat16.
template <bias_act::Activation Kind, class T>
KS_SIMD_TEMPLATE void backwardStripe(const Args<T>& args, const Runs& runs, int task, float* partialSums) {
  const Runs::Stripe stripe = runs.stripe(task, args.bias);
  std::array<float, Runs::kMaxLength> sums{};
  FloatRun<T, Runs::kMaxLength> gradientRun;
  FloatRun<T, Runs::kMaxLength> xRun;
  FloatRun<T, Runs::kMaxLength> out;
  for (int row = stripe.firstRow; row < stripe.endRow; row += runs.rowsInRun) {
    const int length = stripe.length(row);
    const float* gradient = gradientRun.read(args.gradient + stripe.start(row), length);
    const float* x = xRun.read(args.x + stripe.start(row), length);
    float* terms = out.outputBuffer(args.output + stripe.start(row));
#pragma omp simd
    for (int i = 0; i < length; ++i) {
      const float term = gradient[i] * bias_act::fastActivation<Kind>(x[i] + stripe.bias[i]).slope;
      terms[i] = term;
      sums[i] += term;
    }
    out.write(args.output + stripe.start(row), length);
  }
  for (int i = stripe.width; i < runs.rowsInRun * stripe.width; ++i) sums[i] += sums[i - stripe.width];
  std::copy_n(&sums[(runs.rowsInRun - 1) * stripe.width], stripe.width,
              partialSums + ((task / runs.partsOfRow) * args.channels) + stripe.firstChannel);
}

template <class T>
KsStatus run(const Args<T>& args, const KsCall& call) {
  const Runs runs(args.rows, args.channels);
  float* partialSums = nullptr;
  KS_TRY(workspaceOf(call, runs.stripes * args.channels, &partialSums));
  return bias_act::withActivation(args.activation, [&](auto kind) {
#pragma omp parallel for schedule(static) if (runs.tasks() > 1)
    for (int task = 0; task < runs.tasks(); ++task)
      backwardStripe<decltype(kind)::value>(args, runs, task, partialSums);
    for (int stripe = 1; stripe < runs.stripes; ++stripe) {
      for (int c = 0; c < args.channels; ++c) partialSums[c] += partialSums[(stripe * args.channels) + c];
    }
    for (int c = 0; c < args.channels; ++c) args.biasGradient[c] = narrow<T>(partialSums[c]);
    return kOk;
  });
}

KsStatus workspaceSize(const KsCall* call, std::size_t* bytes) {
  return withArgs<Args>(*call, [&](const auto& args) {
    *bytes = sizeof(float) * Runs(args.rows, args.channels).stripes * args.channels;
    return kOk;
  });
}

KsStatus launch(const KsCall* call) {
  return withArgs<Args>(*call, [&](const auto& args) { return run(args, *call); });
}

}  // namespace

const KsKernel kCpuKernel{KS_ABI_VERSION, KS_DEVICE_CPU, workspaceSize, launch};

}  // namespace ks::bias_act_backward
