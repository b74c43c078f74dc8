// The work is partitioned as in the forward pass. Each stripe of rows computes a partial sum of the bias
// gradient, and the partial sums are then added in order.
#include "kernels/common/dense/simd.h"
#include "kernels/ops/bias_act/quick.h"
#include "kernels/ops/bias_act/runs.h"

namespace ks::bias_act_backward {
namespace {

using bias_act::Runs;

// @tparam Kind The activation.
// @tparam T The element type: float, Half or BFloat16.
template <bias_act::Activation Kind, class S, class T>
void backwardStripe(S /*simd*/, const Args<T>& args, const Runs& runs, int task, float* partialSums) {
  const Runs::Stripe stripe = runs.stripe(task, args.bias);
  std::array<float, Runs::kMaxLength> sums{};
  for (int row = stripe.firstRow; row < stripe.endRow; row += runs.rowsInRun) {
    const int start = stripe.start(row);
    S::template forEachVector<Runs::kVectorsAtOnce * S::kLanes>(stripe.length(row), [&](auto n, int at) {
      const Floats<n> x = S::template load<n>(args.x + start + at);
      Floats<n> terms = S::template load<n>(args.gradient + start + at);
#pragma omp simd simdlen(decltype(n)::value)
      for (int i = 0; i < n; ++i) {
        terms[i] *= bias_act::fastActivation<Kind, T>(x[i] + stripe.bias[at + i]).slope;
        sums[at + i] += terms[i];
      }
      S::template convert<n>(terms.data(), args.output + start + at);
    });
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
      withSimd(
          [=](auto simd) { backwardStripe<decltype(kind)::value>(simd, args, runs, task, partialSums); });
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
