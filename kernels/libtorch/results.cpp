#include "kernels/libtorch/results.h"

#include "kernels/core/views.h"
#include "kernels/libtorch/tensor.h"

namespace ks {

void copyToOutputs(std::span<const KsTensor> results, const KsCall& call) {
  runWithTorch(call, [&] {
    for (std::size_t port = 0; port < results.size(); ++port) {
      if (results[port].data == nullptr) continue;
      const at::Tensor result = toTorch(results[port]);
      at::Tensor output = toTorch(call.outputs[port]);
      for (std::int64_t axis = 0; axis < result.dim(); ++axis)
        output = output.narrow(axis, 0, result.size(axis));
      output.copy_(result);
    }
  });
}

void fillOutput(const KsCall& call, std::size_t port, std::int64_t value) {
  runWithTorch(call, [&] { toTorch(call.outputs[port]).fill_(value); });
}

Array copyToHost(const KsTensor& view) {
  const Array array(dtypeOf(view), shapeOf(view));
  const auto host = viewsOf({&array, 1});
  if (array.size() > 0) copyToOutputs({&view, 1}, callOf({}, host, {}));
  return array;
}

Outputs evaluate(const TorchCallable& function, std::span<const Array> inputs,
                 std::span<const KsParam> params, std::optional<int> gpu) {
  std::vector<KsTensor> views = viewsOf(inputs);
  const KsCall call = callOf(views, {}, params);
  const at::Device device = gpu ? at::Device(at::kCUDA, static_cast<at::DeviceIndex>(*gpu)) : at::kCPU;
  // They are copied on the CPU too, since the function may write to its inputs.
  std::vector<at::Tensor> copies;
  runWithTorch(call, [&] {
    for (KsTensor& view : views) {
      if (view.data != nullptr)
        view.data =
            copies.emplace_back(toTorch(view).to(device, /*non_blocking=*/false, /*copy=*/true)).data_ptr();
      view.device_type = gpu ? KS_DEVICE_CUDA : KS_DEVICE_CPU;
      view.device_id = gpu.value_or(0);
    }
  });
  const Results results = function(call);
  Outputs outputs;
  for (const KsTensor& result : results()) outputs.push_back(copyToHost(result));
  return outputs;
}

}  // namespace ks
