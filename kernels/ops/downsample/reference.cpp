// All blocks at once. Sorted by label and then by disparity, a group is a run, whose ends a search finds.
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/searchsorted.h>
#include <ATen/ops/where.h>

#include <limits>

#include "kernels/libtorch/dense.h"
#include "kernels/ops/downsample/launchers.h"

namespace ks::downsample {
namespace {

// [blocks,64]
at::Tensor inBlocks(const KsTensor& view, const Args& args) {
  return at::constant_pad_nd(toTorch(view),
                             {0, args.columns * kSide - args.width, 0, args.rows * kSide - args.height})
      .view({-1, kSide, args.columns, kSide})
      .transpose(1, 2)
      .reshape({-1, kPixels});
}

void findModes(const KsCall& call) {
  constexpr std::int64_t kNoLabel = std::numeric_limits<std::int64_t>::max();
  const Args args(call);
  const at::Tensor blocks = inBlocks(call.inputs[0], args);
  const at::Tensor dropped = blocks.gt(0).logical_and_(blocks.isfinite()).logical_not_();
  const auto [rising, byDisparity] = blocks.masked_fill(dropped, 0).sort(1);
  const auto [labels, byLabel] = inBlocks(call.inputs[1], args)
                                     .to(at::kLong)
                                     .masked_fill_(dropped, kNoLabel)
                                     .gather(1, byDisparity)
                                     .sort(std::optional(true), 1);
  const at::Tensor values = rising.gather(1, byLabel);
  const at::Tensor starts = at::searchsorted(labels, labels);
  const at::Tensor sizes = at::searchsorted(labels, labels, false, /*right=*/true).sub_(starts);
  const at::Tensor medians = values.gather(1, starts.add(sizes.div(2, "floor")));

  const at::Tensor modes = toTorch(call.outputs[0]).view({-1, kModes});
  const at::Tensor unused = labels.ne(kNoLabel);
  for (int mode = 0; mode < kModes; ++mode) {
    const at::Tensor seed = sizes.mul(unused).argmax(1, true);  // the first of equals
    const at::Tensor merged =
        medians.sub(medians.gather(1, seed)).abs_().lt(kMergeWithin).logical_and_(unused);
    const at::Tensor count = merged.sum(1, true);
    const at::Tensor members = std::get<0>(at::where(merged, values, INFINITY).sort(1));
    modes.narrow(1, mode, 1).copy_(members.gather(1, count.div(2, "floor")).masked_fill_(count.eq(0), 0));
    unused.logical_xor_(merged);
  }
}

}  // namespace

const KsKernel kReferenceKernel = referenceKernel<findModes>();

}  // namespace ks::downsample
