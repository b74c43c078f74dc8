#include <ATen/ops/grid_sampler.h>

#include "kernels/ops/ms_deform_attn/launchers.h"
#include "kernels/torch/tensor.h"

namespace ks::ms_deform_attn {
namespace {

constexpr std::int64_t kBilinear = 0;
constexpr std::int64_t kZerosOutside = 0;

void attend(const at::Tensor& value, const std::int64_t* shapes, const at::Tensor& locations,
            const at::Tensor& weights, const at::Tensor& output) {
  const auto batch = value.size(0);
  const auto heads = value.size(2);
  const auto channels = value.size(3);
  const auto queries = weights.size(1);

  // grid_sample wants images as [B*heads, C, H, W], and locations from -1 to 1.
  const at::Tensor images = value.permute({0, 2, 3, 1});
  const at::Tensor grids = locations.mul(2).sub_(1).transpose(1, 2).flatten(0, 1);
  const at::Tensor shares = weights.transpose(1, 2).flatten(0, 1).unsqueeze(1);
  at::Tensor sum;
  std::int64_t start = 0;
  for (std::int64_t level = 0; level < weights.size(3); ++level) {
    const auto height = shapes[2 * level];
    const auto width = shapes[2 * level + 1];
    const at::Tensor image =
        images.narrow(3, start, height * width).reshape({batch * heads, channels, height, width});
    const at::Tensor samples =
        at::grid_sampler(image, grids.select(2, level), kBilinear, kZerosOutside, /*align_corners=*/false);
    const at::Tensor part = samples.mul_(shares.select(3, level)).sum(-1);
    sum = level == 0 ? part : sum.add_(part);
    start += height * width;
  }
  output.copy_(sum.view({batch, heads * channels, queries}).transpose(1, 2));
}

KsStatus launch(const KsCall* call) {
  return runWithTorch(*call, [&] {
    attend(toTorch(call->inputs[0]), static_cast<const std::int64_t*>(call->inputs[1].data),
           toTorch(call->inputs[2]), toTorch(call->inputs[3]), toTorch(call->outputs[0]));
  });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::ms_deform_attn
