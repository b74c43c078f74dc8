#include "kernels/libtorch/points.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/index_select.h>

#include <algorithm>
#include <limits>

namespace ks {
namespace {

// A GPU wants few launches, and holds a few tensors of this size in 4 GB. A CPU wants them in its cache.
constexpr std::int64_t kGpuChunk = 1 << 27;
constexpr std::int64_t kCpuChunk = 1 << 19;

// One int64 that sorts by distance, then by index.
at::Tensor keysOf(const at::Tensor& distances, const at::Tensor& indices) {
  return distances.view(at::kInt)
      .bitwise_and(0x7fffffff)
      .to(at::kLong)
      .bitwise_left_shift_(32)
      .bitwise_or_(indices);
}

// topk breaks ties as it likes. One more than is wanted shows the rows where that matters, and only they pay
// for a topk over keys.
at::Tensor smallestKeys(const at::Tensor& distances, std::int64_t wanted) {
  const auto count = distances.size(1);
  const auto [values, indices] = distances.topk(std::min(wanted + 1, count), 1, /*largest=*/false);
  at::Tensor keys = std::get<0>(keysOf(values, indices).sort(1)).narrow(1, 0, wanted);
  if (wanted == count) return keys;
  const at::Tensor tied = values.select(1, wanted).eq(values.select(1, wanted - 1)).nonzero().squeeze(1);
  const at::Tensor tiedKeys = keysOf(distances.index_select(0, tied), at::arange(count, indices.options()));
  return keys.index_copy(0, tied, std::get<0>(tiedKeys.topk(wanted, 1, /*largest=*/false)));
}

}  // namespace

at::Tensor pastLength(const at::Tensor& lengths, std::int64_t count) {
  return at::arange(count, lengths.options()).ge(lengths.unsqueeze(1));
}

void forEachChunk(const KsCall& call, const std::function<void(const Chunk&, const at::Tensor&)>& visit) {
  const at::Tensor queries = toTorch(call.inputs[1]);
  const at::Tensor lengths = toTorch(call.inputs[2]);
  // One contiguous plane for each axis keeps the arithmetic vectorised.
  at::Tensor planes = toTorch(call.inputs[0]).permute({2, 0, 1}).contiguous();
  const auto count = planes.size(2);
  if (lengths.defined())
    planes = planes.masked_fill(pastLength(lengths, count), std::numeric_limits<float>::quiet_NaN());

  const auto rows = std::max<std::int64_t>((queries.is_cuda() ? kGpuChunk : kCpuChunk) / count, 1);
  const auto cloudsAtOnce = std::max<std::int64_t>(rows / queries.size(1), 1);
  for (std::int64_t cloud = 0; cloud < queries.size(0); cloud += cloudsAtOnce) {
    for (std::int64_t query = 0; query < queries.size(1); query += rows) {
      const Chunk chunk{cloud, std::min(cloudsAtOnce, queries.size(0) - cloud), query,
                        std::min(rows, queries.size(1) - query)};
      const auto squares = [&](int axis) {
        const at::Tensor difference = planes[axis]
                                          .narrow(0, cloud, chunk.clouds)
                                          .unsqueeze(1)
                                          .sub(chunk.of(queries).narrow(2, axis, 1));
        return difference.mul_(difference);
      };
      visit(chunk, squares(0).add_(squares(1)).add_(squares(2)));
    }
  }
}

void findNearest(const KsCall& call, const at::Tensor& indices, const at::Tensor& distances) {
  const auto wanted = std::min(indices.size(2), call.inputs[0].shape[1]);
  if (wanted < indices.size(2)) indices.fill_(-1);
  forEachChunk(call, [&](const Chunk& chunk, const at::Tensor& all) {
    const at::Tensor found = smallestKeys(all.flatten(0, 1), wanted)
                                 .bitwise_and(0xffffffff)
                                 .view({chunk.clouds, chunk.queries, wanted});
    chunk.of(indices).narrow(2, 0, wanted).copy_(found);
    chunk.of(distances).narrow(2, 0, wanted).copy_(all.gather(2, found));
  });
  if (const at::Tensor lengths = toTorch(call.inputs[2]); lengths.defined()) {
    indices.masked_fill_(indices.ge(lengths.view({-1, 1, 1})), -1);
  }
  if (const at::Tensor lengths = toTorch(call.inputs[3]); lengths.defined()) {
    indices.masked_fill_(pastLength(lengths, indices.size(1)).unsqueeze(2), -1);
  }
  distances.masked_fill_(indices.lt(0), std::numeric_limits<float>::infinity());
}

at::Tensor flatRows(const at::Tensor& indices, std::int64_t count) {
  const auto spare = indices.size(0) * count;
  const at::Tensor starts = at::arange(0, spare, count, indices.options()).view({-1, 1, 1});
  return indices.add(starts).masked_fill_(indices.clamp(0, count - 1).ne(indices), spare).flatten();
}

at::Tensor planeIndices(const at::Tensor& indices, std::int64_t channels, std::int64_t count) {
  const at::Tensor points = indices.flatten(1).to(at::kLong);
  return points.masked_fill(points.clamp(0, count - 1).ne(points), count)
      .unsqueeze(1)
      .expand({-1, channels, -1});
}

void gatherRows(const at::Tensor& features, const at::Tensor& rows, const at::Tensor& result) {
  at::Tensor flat = result.flatten(0, 2);
  at::index_select_out(flat, at::cat({features.flatten(0, 1), features.new_zeros({1, features.size(2)})}), 0,
                       rows);
}

}  // namespace ks
