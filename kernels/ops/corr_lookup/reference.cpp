// The pyramid is built level by level, and each window is gathered from it. The backward pass scatters.
#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/zeros.h>

#include "kernels/libtorch/dense.h"
#include "kernels/ops/corr_lookup/launchers.h"

namespace ks::corr_lookup {
namespace {

// The windows of one level, in rows that have one cell of zero padding at each end.
struct PaddedWindows {
  at::Tensor cells;     // [B,H,W,C,K+1] int64
  at::Tensor fraction;  // [B,H,W,1,1]

  PaddedWindows(const KsCall& call, const at::Tensor& samples, std::int64_t level, std::int64_t length) {
    constexpr double kOutside = 0x1p31;
    const at::Tensor x = toTorch(call.inputs[1]).nan_to_num(kOutside).clamp(-kOutside, kOutside);
    const at::Tensor scaled = x.div(1 << level).unsqueeze(3).unsqueeze(4);
    const at::Tensor whole = scaled.floor();
    const auto taps = samples.size(3);
    const at::Tensor offsets = at::arange(taps + 1, x.options().dtype(at::kLong)).add(1 - (taps / 2));
    cells = whole.to(at::kLong).add(offsets).clamp(0, length + 1).expand({-1, -1, -1, samples.size(2), -1});
    fraction = scaled.sub(whole);
  }

  at::Tensor blend(const at::Tensor& lower, const at::Tensor& upper) const {
    return lower.mul(fraction.neg().add(1)).add(upper.mul(fraction));
  }
};

void lookUp(const KsCall& call) {
  const at::Tensor samples = toTorch(call.outputs[0]);
  at::Tensor rows = toTorch(call.inputs[0]).to(at::kFloat);
  for (std::int64_t level = 0; level < samples.size(1); ++level) {
    if (level > 0) rows = rows.slice(4, 0, -1, 2).add(rows.slice(4, 1, rows.size(4), 2)).mul(0.5);
    const PaddedWindows windows(call, samples, level, rows.size(4));
    const at::Tensor padded =
        at::zeros({rows.size(0), rows.size(1), rows.size(2), rows.size(3), rows.size(4) + 2}, rows.options());
    padded.slice(4, 1, -1).copy_(rows);
    const at::Tensor cells = padded.gather(4, windows.cells);
    samples.select(1, level).copy_(
        windows.blend(cells.slice(4, 0, -1), cells.slice(4, 1)).permute({0, 3, 4, 1, 2}));
  }
}

void lookUpBackward(const KsCall& call) {
  const at::Tensor gradient = toTorch(call.inputs[0]).to(at::kFloat);
  const at::Tensor output = toTorch(call.outputs[0]);
  const at::Tensor sums = at::zeros(output.sizes(), gradient.options());
  for (std::int64_t level = 0; level < gradient.size(1); ++level) {
    const auto length = output.size(4) >> level;
    if (length == 0) break;
    const PaddedWindows windows(call, gradient, level, length);
    const at::Tensor samples =
        at::constant_pad_nd(gradient.select(1, level).permute({0, 3, 4, 1, 2}), {1, 1});
    // Only the padding is written more than once.
    const at::Tensor padded =
        at::zeros({sums.size(0), sums.size(1), sums.size(2), sums.size(3), length + 2}, sums.options())
            .scatter_(4, windows.cells, windows.blend(samples.slice(4, 1), samples.slice(4, 0, -1)));
    sums.narrow(4, 0, length << level)
        .unflatten(4, {length, 1 << level})
        .add_(padded.slice(4, 1, -1).unsqueeze(5), 1.0 / (1 << level));
  }
  output.copy_(sums);
}

KsStatus launchLookUp(const KsCall* call) {
  KS_TRY(checkWindows(call->outputs[0]));
  return referenceKernel<lookUp>().launch(call);
}

KsStatus launchLookUpBackward(const KsCall* call) {
  KS_TRY(checkWindows(call->inputs[0]));
  return referenceKernel<lookUpBackward>().launch(call);
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launchLookUp};

}  // namespace ks::corr_lookup

namespace ks::corr_lookup_backward {

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, corr_lookup::launchLookUpBackward};

}  // namespace ks::corr_lookup_backward
