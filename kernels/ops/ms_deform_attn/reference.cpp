// grid_sample on each level, as Deformable DETR's PyTorch version has it, and the calls that autograd makes
// for that. The backward pass has no saved tensors, so it samples again.
#include <ATen/ops/grid_sampler.h>
#include <ATen/ops/grid_sampler_2d_backward.h>
#include <ATen/ops/rsub.h>

#include "kernels/libtorch/dense.h"
#include "kernels/ops/ms_deform_attn_backward/launchers.h"

namespace ks {
namespace {

constexpr std::int64_t kBilinear = 0;
constexpr std::int64_t kZerosOutside = 0;
constexpr double kFarOutside = 3;

// The inputs as grid_sample wants them: a batch of B * heads images, and locations from -1 to 1.
class Sampling {
 public:
  explicit Sampling(const KsTensor* ports)
      : sizes(ports),
        images_(toTorch(ports[0]).to(at::kFloat).permute({0, 2, 3, 1})),
        grids_(
            byHead(at::rsub(toTorch(ports[2]), -1, -2).nan_to_num_(kFarOutside, kFarOutside, kFarOutside))),
        shares_(byHead(toTorch(ports[3])).unsqueeze(1)) {}

  at::Tensor image(int index) const {
    const auto [start, width, height] = findLevel(sizes, index);
    return images_.narrow(3, start, height * width)
        .reshape({sizes.batch * sizes.heads, sizes.channels, height, width});
  }
  at::Tensor grid(int level) const { return grids_.select(2, level); }
  /// [B * heads, 1, Q, K]
  at::Tensor shares(int level) const { return shares_.select(3, level); }
  /// [B * heads, C, Q, K]
  at::Tensor sample(const at::Tensor& image, int level) const {
    return at::grid_sampler(image, grid(level), kBilinear, kZerosOutside, /*align_corners=*/false);
  }

  const ms_deform_attn::Samples sizes;

 private:
  static at::Tensor byHead(const at::Tensor& byQuery) { return byQuery.transpose(1, 2).flatten(0, 1); }

  at::Tensor images_, grids_, shares_;
};

void attend(const KsCall& call) {
  const Sampling sampling(call.inputs);
  const auto& sizes = sampling.sizes;
  at::Tensor sum;
  for (int level = 0; level < sizes.levels; ++level) {
    const at::Tensor part =
        sampling.sample(sampling.image(level), level).mul_(sampling.shares(level)).sum(-1);
    sum = level == 0 ? part : sum.add_(part);
  }
  toTorch(call.outputs[0]).copy_(sum.view({sizes.batch, sizes.pixelStride(), sizes.queries}).transpose(1, 2));
}

void attentionBackward(const KsCall& call) {
  const Sampling sampling(call.inputs + 1);
  const auto& sizes = sampling.sizes;
  const at::Tensor gradient = toTorch(call.inputs[0])
                                  .to(at::kFloat)
                                  .transpose(1, 2)
                                  .reshape({sizes.batch * sizes.heads, sizes.channels, sizes.queries, 1});
  const auto apart = [&](const at::Tensor& byHead) {
    return byHead.unflatten(0, {sizes.batch, sizes.heads});
  };
  for (int level = 0; level < sizes.levels; ++level) {
    const at::Tensor image = sampling.image(level);
    const auto [ofImage, ofGrid] =
        at::grid_sampler_2d_backward(gradient.mul(sampling.shares(level)), image, sampling.grid(level),
                                     kBilinear, kZerosOutside, false, {true, true});
    const auto [start, width, height] = findLevel(sizes, level);
    toTorch(call.outputs[0])
        .narrow(1, start, height * width)
        .copy_(apart(ofImage.flatten(2)).permute({0, 3, 1, 2}));
    toTorch(call.outputs[1]).select(3, level).copy_(apart(ofGrid.mul_(2)).transpose(1, 2));
    toTorch(call.outputs[2])
        .select(3, level)
        .copy_(apart(sampling.sample(image, level).mul_(gradient).sum(1)).transpose(1, 2));
  }
}

}  // namespace

const KsKernel ms_deform_attn::kReferenceKernel = referenceKernel<attend>();
const KsKernel ms_deform_attn_backward::kReferenceKernel = referenceKernel<attentionBackward>();

}  // namespace ks
