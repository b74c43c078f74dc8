#include "tests/ops/autograd.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/grid_sampler.h>
#include <ATen/ops/mish.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include "kernels/libtorch/tensor.h"

namespace ks::test {
namespace {

using Tensors = std::vector<at::Tensor>;

at::Tensor attend(const at::Tensor& value, const at::Tensor& shapes, const at::Tensor& locations,
                  const at::Tensor& weights) {
  Tensors levels;
  std::int64_t start = 0;
  for (std::int64_t level = 0; level < shapes.size(0); ++level) {
    const auto height = shapes[level][0].item<std::int64_t>();
    const auto width = shapes[level][1].item<std::int64_t>();
    const at::Tensor image = value.narrow(1, start, height * width)
                                 .permute({0, 2, 3, 1})
                                 .flatten(0, 1)
                                 .unflatten(2, {height, width});
    const at::Tensor grid = locations.select(3, level).transpose(1, 2).flatten(0, 1).mul(2).sub(1);
    levels.push_back(at::grid_sampler(image, grid, 0, 0, false).unflatten(0, {value.size(0), value.size(2)}));
    start += height * width;
  }
  return at::stack(levels, 4).permute({0, 3, 1, 4, 5, 2}).mul(weights.unsqueeze(5)).sum({3, 4}).flatten(2);
}

at::Tensor attendFused(const Tensors& ports) {
  const at::Tensor references = ports[2].unsqueeze(2).unsqueeze(4);
  const at::Tensor& offsets = ports[3];
  const at::Tensor moves = references.size(5) == 2
                               ? offsets.div(ports[1].flip(1).unsqueeze(1))
                               : offsets.mul(references.narrow(5, 2, 2)).div(2 * offsets.size(4));
  return attend(ports[0], ports[1], references.narrow(5, 0, 2).add(moves),
                ports[4].flatten(3).softmax(3).view_as(ports[4]));
}

at::Tensor correlate(const at::Tensor& left, const at::Tensor& right, at::IntArrayRef shape) {
  Tensors planes;
  for (std::int64_t d = 0; d < shape[2]; ++d)
    planes.push_back(left.mul(at::constant_pad_nd(right, {d, 0}).narrow(3, 0, shape[4]))
                         .unflatten(1, {shape[1], -1})
                         .mean(2));
  return at::stack(planes, 2);
}

at::Tensor correlateUnitVectors(const Tensors& features, at::IntArrayRef shape) {
  const auto units = [&](const at::Tensor& view) {
    const at::Tensor grouped = view.unflatten(1, {shape[1], -1});
    return grouped.div(grouped.norm(2, {2}, true).clamp_min(1e-12)).flatten(1, 2);
  };
  return correlate(units(features[0]), units(features[1]), shape).mul(features[0].size(1) / shape[1]);
}

// Each sample weights all the cells of its level by a hat function.
at::Tensor sampleLevels(const at::Tensor& volume, const at::Tensor& coordinates, at::IntArrayRef shape) {
  const auto radius = shape[3] / 2;
  const at::Tensor offsets = at::arange(-radius, radius + 1, at::kDouble);
  Tensors levels;
  for (std::int64_t size = 1; std::ssize(levels) < shape[1]; size *= 2) {
    const auto cells = volume.size(4) / size;
    const at::Tensor means = volume.narrow(4, 0, cells * size).unflatten(4, {cells, size}).mean(5);
    const at::Tensor positions = coordinates.div(size).unsqueeze(3).add(offsets).unsqueeze(3);
    const at::Tensor distances = positions.sub(at::arange(cells, at::kDouble).unsqueeze(1)).abs();
    levels.push_back(means.matmul(distances.neg().add(1).relu()).permute({0, 3, 4, 1, 2}));
  }
  return at::stack(levels, 1);
}

at::Tensor pool(const at::Tensor& depth, const at::Tensor& features, const at::Tensor& cells,
                at::IntArrayRef shape) {
  Tensors grids;
  for (std::int64_t item = 0; item < shape[0]; ++item) {
    const at::Tensor product = depth[item].unsqueeze(4).mul(features[item].unsqueeze(1)).flatten(0, 3);
    const at::Tensor all = cells[item].flatten();
    const at::Tensor kept = all.ge(0).logical_and(all.lt(shape[1] * shape[2])).nonzero().flatten();
    grids.push_back(at::zeros({shape[1] * shape[2], shape[3]}, at::kDouble)
                        .index_add(0, all.index_select(0, kept), product.index_select(0, kept)));
  }
  return at::stack(grids).view(shape);
}

at::Tensor activate(const at::Tensor& z, std::int64_t choice) {
  if (choice < 2) return at::gelu(z, choice == 0 ? "none" : "tanh");
  return choice == 2 ? at::silu(z) : at::mish(z);
}

}  // namespace

void differentiateByAutograd(const std::string& op, const KsCall& call) {
  const at::Tensor gradient = toTorch(call.inputs[0]).to(at::kDouble);
  Tensors in;
  Tensors leaves;
  for (int port = 1; port < call.input_count; ++port) {
    const at::Tensor input = toTorch(call.inputs[port]);
    in.push_back(input.is_floating_point() ? leaves.emplace_back(input.to(at::kDouble).requires_grad_())
                                           : input);
  }
  at::Tensor output;
  if (op == "ms_deform_attn_backward") {
    output = attend(in[0], in[1], in[2], in[3]);
  } else if (op == "fused_deform_attn_backward") {
    output = attendFused(in);
  } else if (op == "correlation_backward") {
    output = correlate(in[0], in[1], gradient.sizes());
  } else if (op == "normalized_correlation_backward") {
    output = correlateUnitVectors(in, gradient.sizes());
  } else if (op == "corr_lookup_backward") {
    leaves = {toTorch(call.outputs[0]).clone().zero_().requires_grad_()};
    output = sampleLevels(leaves[0], in[0].detach(), gradient.sizes());
  } else if (op == "bev_pool_backward") {
    output = pool(in[0], in[1], in[2], gradient.sizes());
  } else {
    output = activate(in[0].add(in[1]), call.params[0].integer);
  }
  output.backward(gradient);
  for (int port = 0; port < call.output_count; ++port)
    toTorch(call.outputs[port]).copy_(leaves.at(port).grad());
}

}  // namespace ks::test
