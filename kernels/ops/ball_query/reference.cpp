#include <ATen/ops/arange.h>
#include <ATen/ops/where.h>

#include <algorithm>

#include "kernels/libtorch/points.h"
#include "kernels/ops/ball_query/launchers.h"

namespace ks::ball_query {
namespace {

void query(const KsCall& call, const Args& args) {
  const at::Tensor indices = toTorch(call.outputs[0]);
  const at::Tensor lengths = toTorch(call.inputs[2]);
  const at::Tensor queryLengths = toTorch(call.inputs[3]);
  const int count = args.points.count;
  const int wanted = std::min(args.neighbours, count);

  // A point outside the ball counts as having the index N, and so comes last.
  const at::Tensor numbers = at::arange(count, indices.options().dtype(at::kInt));
  indices.fill_(count);
  forEachChunk(call, [&](const Chunk& chunk, const at::Tensor& distances) {
    const at::Tensor hits = at::where(distances.lt(args.squaredRadius), numbers, count);
    chunk.of(indices).narrow(2, 0, wanted).copy_(std::get<0>(hits.topk(wanted, 2, /*largest=*/false)));
  });
  const at::Tensor unasked =
      queryLengths.defined() ? pastLength(queryLengths, indices.size(1)).unsqueeze(2) : at::Tensor();
  if (unasked.defined()) indices.masked_fill_(unasked, count);

  const at::Tensor unfilled = indices.eq(count);
  toTorch(call.outputs[1]).copy_(unfilled.logical_not().sum(2));
  if (!args.padsWithFirst) {
    indices.masked_fill_(unfilled, -1);
    return;
  }
  indices.masked_fill_(unfilled, 0);
  indices.copy_(at::where(unfilled, indices.narrow(2, 0, 1), indices));
  if (unasked.defined()) indices.masked_fill_(unasked, -1);
  if (lengths.defined()) indices.masked_fill_(lengths.le(0).view({-1, 1, 1}), -1);
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return runWithTorch(*call, [&] { query(*call, args); });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::ball_query
