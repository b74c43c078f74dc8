#include <ATen/ops/arange.h>
#include <ATen/ops/full.h>
#include <ATen/ops/minimum.h>

#include <limits>

#include "kernels/libtorch/tensor.h"
#include "kernels/ops/fps/launchers.h"

namespace ks::fps {
namespace {

void sample(const at::Tensor& points, const at::Tensor& lengths, std::int64_t start,
            const at::Tensor& indices) {
  const auto batch = points.size(0);
  const auto count = points.size(1);
  const auto samples = indices.size(1);
  const auto integers = points.options().dtype(at::kLong);

  // One contiguous plane for each axis keeps every step's arithmetic vectorised.
  const at::Tensor planes = points.permute({2, 0, 1}).contiguous();
  at::Tensor distances = at::full({batch, count}, std::numeric_limits<float>::infinity(), points.options());
  at::Tensor pick = at::full({batch, 1}, start, integers);
  if (lengths.defined()) {
    distances.masked_fill_(at::arange(count, integers).ge(lengths.unsqueeze(1)), kPicked);
    pick = pick.minimum(lengths.unsqueeze(1).sub(1)).clamp_min(0);
  }

  indices.narrow(1, 0, 1).copy_(pick);
  for (std::int64_t step = 1; step < samples; ++step) {
    const at::Tensor squares = planes.sub(planes.gather(2, pick.expand({3, batch, 1})));
    squares.mul_(squares);
    at::minimum_out(distances, distances, squares[0].add_(squares[1]).add_(squares[2]));
    distances.scatter_(1, pick, kPicked);
    pick = distances.argmax(1, /*keepdim=*/true);  // the first of equals
    indices.narrow(1, step, 1).copy_(pick);
  }
  if (lengths.defined()) indices.masked_fill_(at::arange(samples, integers).ge(lengths.unsqueeze(1)), -1);
}

KsStatus launch(const KsCall* call) {
  return runWithTorch(*call, [&] {
    sample(toTorch(call->inputs[0]), toTorch(call->inputs[1]), call->params[1].integer,
           toTorch(call->outputs[0]));
  });
}

}  // namespace

const KsKernel kReferenceKernel{KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, launch};

}  // namespace ks::fps
