// A stable sort puts each cell's points together, in the order of their indices. Every tensor has a size that
// the shapes give, so nothing waits for the GPU: what is dropped goes to a spare row.
#include <ATen/ops/arange.h>
#include <ATen/ops/stack.h>

#include "kernels/libtorch/points.h"
#include "kernels/ops/voxelize/launchers.h"

namespace ks::voxelize {
namespace {

// [B,N,3] int64, as z, y and x. All three are -1 for padding, and outside the grid.
at::Tensor cellsOf(const KsCall& call, const Args& args) {
  const at::Tensor points = toTorch(call.inputs[0]);
  const auto along = [&](int axis, const GridAxis& grid) {
    // On a GPU, libtorch divides by a plain number through its reciprocal, which rounds differently.
    const at::Tensor place =
        points.select(2, axis).sub(grid.low).div(points.new_full({1}, grid.size)).floor();
    return place.masked_fill(place.ge(0).logical_and(place.lt(grid.cells)).logical_not(), -1).to(at::kLong);
  };
  const at::Tensor cells = at::stack({along(2, args.z), along(1, args.y), along(0, args.x)}, 2);
  at::Tensor outside = cells.lt(0).any(2);
  if (const at::Tensor lengths = toTorch(call.inputs[2]); lengths.defined())
    outside = outside.logical_or(pastLength(lengths, points.size(1)));
  return cells.masked_fill(outside.unsqueeze(2), -1);
}

// [B,N]: the order of each cloud's points by cell, and then by index.
at::Tensor orderByCell(const at::Tensor& cells, const Args& args) {
  const auto sorting = [](const at::Tensor& keys) { return keys.argsort(/*stable=*/true, /*dim=*/1); };
  const at::Tensor inLayer =
      cells.select(2, 1).mul(static_cast<std::int64_t>(args.x.cells)).add(cells.select(2, 2));
  const double layerCells = double{args.x.cells} * args.y.cells;
  if (layerCells * args.z.cells < 0x1p62)
    return sorting(cells.select(2, 0).mul(static_cast<std::int64_t>(layerCells)).add(inLayer));
  const at::Tensor order = sorting(inLayer);
  return order.gather(1, sorting(cells.select(2, 0).gather(1, order)));
}

// Writes `point_voxels`, `voxel_counts` and `indices`.
void assignVoxels(const KsCall& call, const Args& args, const at::Tensor& cells) {
  const at::Tensor order = orderByCell(cells, args);
  const at::Tensor sorted = cells.gather(1, order.unsqueeze(2).expand_as(cells));
  const at::Tensor places = at::arange(order.size(1), order.options()).expand_as(order);
  const at::Tensor runStarts = std::get<0>(places.mul(sorted.ne(sorted.roll(1, 1)).any(2)).cummax(1));
  const auto unsorted = [&](const at::Tensor& values) { return values.scatter(1, order, values); };
  const at::Tensor firsts = unsorted(order.gather(1, runStarts));
  const at::Tensor slots = unsorted(places.sub(runStarts));

  const at::Tensor inside = cells.select(2, 0).ge(0);
  const at::Tensor opened = firsts.eq(places).logical_and(inside).cumsum(1);
  toTorch(call.outputs[kVoxelCounts]).copy_(opened.select(1, -1).clamp_max(args.maxVoxels));
  const at::Tensor voxels = opened.gather(1, firsts).sub(1);
  const at::Tensor dropped = inside.logical_not().logical_or(voxels.ge(args.maxVoxels));
  toTorch(call.outputs[kPointVoxels]).copy_(voxels.masked_fill(dropped, -1));

  const std::int64_t spare = std::int64_t{args.maxVoxels} * args.maxPoints;
  const at::Tensor targets =
      voxels.mul(args.maxPoints).add(slots).masked_fill(dropped.logical_or(slots.ge(args.maxPoints)), spare);
  const at::Tensor indices = order.new_full({order.size(0), spare + 1}, -1).scatter_(1, targets, places);
  toTorch(call.outputs[kIndices]).flatten(1).copy_(indices.narrow(1, 0, spare));
}

void fillVoxels(const KsCall& call, const Args& args, const at::Tensor& cells) {
  const at::Tensor indices = toTorch(call.outputs[kIndices]);
  const at::Tensor voxels = toTorch(call.outputs[kVoxels]);
  gatherRows(toTorch(call.inputs[1]), flatRows(indices, args.points.count), voxels);
  const at::Tensor counts = toTorch(call.outputs[kCounts]).copy_(indices.ge(0).sum(2));
  const at::Tensor firsts = indices.narrow(2, 0, 1).to(at::kLong);
  toTorch(call.outputs[kCoordinates])
      .copy_(cells.gather(1, firsts.clamp_min(0).expand({-1, -1, 3})).masked_fill(firsts.lt(0), -1));
  // sum() leaves the order of its terms open.
  const at::Tensor means = toTorch(call.outputs[kMeans]).zero_();
  for (int slot = 0; slot < args.maxPoints; ++slot) means.add_(voxels.select(2, slot));
  means.div_(counts.clamp_min(1).unsqueeze(2));
}

KsStatus launch(const KsCall* call) {
  Args args{};
  KS_TRY(unpack(*call, &args));
  return runWithTorch(*call, [&] {
    const at::Tensor cells = cellsOf(*call, args);
    assignVoxels(*call, args, cells);
    fillVoxels(*call, args, cells);
  });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::voxelize
