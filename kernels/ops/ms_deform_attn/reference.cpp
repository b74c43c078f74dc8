// grid_sample on each level, as Deformable DETR's PyTorch version has it, and the calls that autograd makes
// for that. The backward pass has no saved tensors, so it samples again. The fused op first computes its
// locations and weights with separate operators, as models do.
#include <ATen/ops/_softmax_backward_data.h>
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
  Sampling(const KsTensor* ports, const at::Tensor& locations, const at::Tensor& weights)
      : sizes(ports),
        images_(toTorch(ports[0]).to(at::kFloat).permute({0, 2, 3, 1})),
        grids_(byHead(at::rsub(locations, -1, -2).nan_to_num_(kFarOutside, kFarOutside, kFarOutside))),
        shares_(byHead(weights).unsqueeze(1)) {}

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

  const ms_deform_attn::Layout sizes;

 private:
  static at::Tensor byHead(const at::Tensor& byQuery) { return byQuery.transpose(1, 2).flatten(0, 1); }

  at::Tensor images_, grids_, shares_;
};

void attendWith(const KsCall& call, const Sampling& sampling) {
  const auto& sizes = sampling.sizes;
  at::Tensor sum;
  for (int level = 0; level < sizes.levels; ++level) {
    const at::Tensor part =
        sampling.sample(sampling.image(level), level).mul_(sampling.shares(level)).sum(-1);
    sum = level == 0 ? part : sum.add_(part);
  }
  toTorch(call.outputs[0]).copy_(sum.view({sizes.batch, sizes.pixelStride(), sizes.queries}).transpose(1, 2));
}

void differentiateSamples(const KsCall& call, const Sampling& sampling, const at::Tensor& ofLocations,
                          const at::Tensor& ofWeights) {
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
    ofLocations.select(3, level).copy_(apart(ofGrid.mul_(2)).transpose(1, 2));
    ofWeights.select(3, level).copy_(
        apart(sampling.sample(image, level).mul_(gradient).sum(1)).transpose(1, 2));
  }
}

void attend(const KsCall& call) {
  attendWith(call, {call.inputs, toTorch(call.inputs[2]), toTorch(call.inputs[3])});
}

void attentionBackward(const KsCall& call) {
  differentiateSamples(call, {call.inputs + 1, toTorch(call.inputs[3]), toTorch(call.inputs[4])},
                       toTorch(call.outputs[1]), toTorch(call.outputs[2]));
}

// The fused op's samples. `ports` start at the value.
struct UnfusedSamples {
  explicit UnfusedSamples(const KsTensor* ports) : offsets(toTorch(ports[3]).to(at::kFloat)) {
    const ms_deform_attn::Layout sizes(ports);
    const at::Tensor references = toTorch(ports[2]).unsqueeze(2).unsqueeze(4);
    if (references.size(5) == 4) {
      steps = references.narrow(5, 2, 2).mul(0.5 / sizes.points);
    } else {
      // The shapes are on the host, and a copy from there would synchronise.
      steps = offsets.new_empty({sizes.levels, 1, 2});
      for (int index = 0; index < sizes.levels; ++index) {
        steps[index][0][0].fill_(1.0 / findLevel(sizes, index).width);
        steps[index][0][1].fill_(1.0 / findLevel(sizes, index).height);
      }
    }
    locations = references.narrow(5, 0, 2).add(offsets.mul(steps));
    const at::Tensor logits = toTorch(ports[4]);
    weights = logits.flatten(3).softmax(3, at::kFloat).view(logits.sizes());
  }

  at::Tensor offsets, steps, locations, weights;
};

void attendFused(const KsCall& call) {
  const UnfusedSamples samples(call.inputs);
  attendWith(call, {call.inputs, samples.locations, samples.weights});
}

void fusedAttentionBackward(const KsCall& call) {
  const UnfusedSamples samples(call.inputs + 1);
  const at::Tensor ofLocations = samples.locations.new_empty(samples.locations.sizes());
  const at::Tensor ofWeights = samples.weights.new_empty(samples.weights.sizes());
  differentiateSamples(call, {call.inputs + 1, samples.locations, samples.weights}, ofLocations, ofWeights);
  const at::Tensor ofReferences = toTorch(call.outputs[1]);
  ofReferences.narrow(3, 0, 2).copy_(ofLocations.sum({2, 4}));
  if (ofReferences.size(3) == 4) {
    const auto points = static_cast<double>(ofLocations.size(4));
    ofReferences.narrow(3, 2, 2).copy_(ofLocations.mul(samples.offsets).sum({2, 4}).mul_(0.5 / points));
  }
  toTorch(call.outputs[2]).copy_(ofLocations.mul(samples.steps));
  toTorch(call.outputs[3])
      .flatten(3)
      .copy_(at::_softmax_backward_data(ofWeights.flatten(3), samples.weights.flatten(3), 3, at::kFloat));
}

}  // namespace

const KsKernel ms_deform_attn::kReferenceKernel = referenceKernel<attend>();
const KsKernel ms_deform_attn_backward::kReferenceKernel = referenceKernel<attentionBackward>();
const KsKernel fused_deform_attn::kReferenceKernel = referenceKernel<attendFused>();
const KsKernel fused_deform_attn_backward::kReferenceKernel = referenceKernel<fusedAttentionBackward>();

}  // namespace ks
