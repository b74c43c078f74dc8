#include <ATen/ops/addmm.h>
#include <ATen/ops/amax.h>

#include <algorithm>

#include "kernels/libtorch/tensor.h"
#include "kernels/ops/set_abstraction/mlp.h"

namespace ks::set_abstraction {
namespace {

// Activations held at once: few launches on a GPU, and within the cache on a CPU.
constexpr std::int64_t kGpuChunk = 1 << 28;
constexpr std::int64_t kCpuChunk = 1 << 19;

// The bias, plus `rows` times as many of the layer's first rows as they have channels.
at::Tensor affine(const at::Tensor& rows, const at::Tensor& layer) {
  return at::addmm(layer[-1], rows, layer.narrow(0, 0, rows.size(1)));
}

}  // namespace

KsStatus pool(const KsCall& call, const KsTensor& coordinates, const KsTensor& features,
              const KsTensor& picks) {
  return runWithTorch(call, [&] {
    const at::Tensor first = toTorch(call.inputs[kFirstLayer]);
    const at::Tensor pooled = toTorch(call.outputs[kPooled]).flatten(0, 1);
    const auto neighbours = coordinates.shape[2];
    const auto atOnce =
        std::max<std::int64_t>((pooled.is_cuda() ? kGpuChunk : kCpuChunk) / neighbours / pooled.size(1), 1);
    for (std::int64_t centre = 0; centre < pooled.size(0); centre += atOnce) {
      const auto centres = std::min(atOnce, pooled.size(0) - centre);
      const auto rowsOf = [&](const KsTensor& grouped) {
        return toTorch(grouped).flatten(0, 1).narrow(0, centre, centres).flatten(0, 1);
      };
      at::Tensor hidden = affine(rowsOf(coordinates), first);
      if (features.data != nullptr) hidden.addmm_(rowsOf(features), first.narrow(0, 3, features.shape[3]));
      for (const Input layer : {kSecondLayer, kThirdLayer})
        hidden = affine(hidden.relu_(), toTorch(call.inputs[layer]));
      at::Tensor result = pooled.narrow(0, centre, centres);
      at::amax_out(result, hidden.view({centres, neighbours, -1}), 1).relu_();
    }
    if (call.inputs[kLengths].data != nullptr) pooled.masked_fill_(toTorch(picks).flatten(0, 1).lt(0), 0);
  });
}

}  // namespace ks::set_abstraction
