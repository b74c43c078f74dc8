// The whole product of depth and features, added into the grid, as Lift-Splat-Shoot has it; and what autograd
// makes of that.
#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>

#include "kernels/libtorch/dense.h"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks {
namespace {

// Dropped points go to rows past the grid's end: a mask would wait for the GPU, and one row would queue its
// atomics.
constexpr std::int64_t kSpareRows = 1024;

at::Tensor rowsOf(const KsTensor& port, const bev_pool::Frustum& frustum) {
  const at::Tensor cells = toTorch(port).flatten(1);
  const at::Tensor firsts =
      at::arange(0, frustum.allCells(), frustum.gridCells, cells.options()).unsqueeze(1);
  const at::Tensor spares =
      at::arange(cells.size(1), cells.options()).remainder_(kSpareRows).add_(frustum.allCells());
  return at::where(cells.ge(0).logical_and_(cells.lt(frustum.gridCells)), cells.add(firsts), spares)
      .flatten();
}

// Both broadcast to [B,cams,D,H,W,C].
at::Tensor depthOf(const KsTensor& port) { return toTorch(port).to(at::kFloat).unsqueeze(5); }
at::Tensor featuresOf(const KsTensor& port) { return toTorch(port).to(at::kFloat).unsqueeze(2); }

void pool(const KsCall& call) {
  const bev_pool::Frustum frustum(call.inputs[2], call.outputs[0]);
  const at::Tensor product = depthOf(call.inputs[0]).mul(featuresOf(call.inputs[1])).flatten(0, 4);
  const at::Tensor sums = at::zeros({frustum.allCells() + kSpareRows, frustum.channels}, product.options());
  sums.index_add_(0, rowsOf(call.inputs[2], frustum), product);
  toTorch(call.outputs[0]).flatten(0, 2).copy_(sums.narrow(0, 0, frustum.allCells()));
}

void bevPoolBackward(const KsCall& call) {
  const bev_pool::Frustum frustum(call.inputs[3], call.inputs[0]);
  const at::Tensor gradient =
      at::constant_pad_nd(toTorch(call.inputs[0]).to(at::kFloat).flatten(0, 2), {0, 0, 0, kSpareRows});
  const at::Tensor ofDepth = toTorch(call.outputs[0]);
  const at::Tensor ofProduct =
      gradient.index_select(0, rowsOf(call.inputs[3], frustum)).unflatten(0, ofDepth.sizes());
  ofDepth.copy_(ofProduct.mul(featuresOf(call.inputs[2])).sum(5));
  toTorch(call.outputs[1]).copy_(ofProduct.mul_(depthOf(call.inputs[1])).sum(2));
}

}  // namespace

const KsKernel bev_pool::kReferenceKernel = referenceKernel<pool>();
const KsKernel bev_pool_backward::kReferenceKernel = referenceKernel<bevPoolBackward>();

}  // namespace ks
