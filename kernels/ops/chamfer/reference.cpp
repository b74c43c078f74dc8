#include <array>

#include "kernels/libtorch/points.h"
#include "kernels/ops/chamfer/launchers.h"

namespace ks::chamfer {
namespace {

// Finds the results of input `side`, which is 0 for the points and 1 for the targets.
void searchFrom(const KsCall& call, int side) {
  const std::array inputs{call.inputs[1 - side], call.inputs[side], call.inputs[3 - side],
                          call.inputs[2 + side]};
  KsCall search = call;
  search.inputs = inputs.data();
  const at::Tensor distances = toTorch(call.outputs[side]);
  const at::Tensor indices = toTorch(call.outputs[2 + side]);
  forEachChunk(search, [&](const Chunk& chunk, const at::Tensor& all) {
    // argmin gives the first of equal values.
    const at::Tensor nearest = all.nan_to_num(HUGE_VAL, HUGE_VAL).argmin(2, /*keepdim=*/true);
    chunk.of(indices).copy_(nearest.squeeze(2));
    chunk.of(distances).copy_(all.gather(2, nearest).squeeze(2));
  });
  if (const at::Tensor lengths = toTorch(inputs[2]); lengths.defined())
    indices.masked_fill_(lengths.le(0).unsqueeze(1), -1);
  if (const at::Tensor lengths = toTorch(inputs[3]); lengths.defined())
    indices.masked_fill_(pastLength(lengths, indices.size(1)), -1);
  distances.masked_fill_(indices.lt(0), 0);
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return runWithTorch(*call, [&] {
    for (const int side : {0, 1}) searchFrom(*call, side);
  });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::chamfer
