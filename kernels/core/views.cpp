#include "kernels/core/views.h"

#include <algorithm>
#include <memory>

#include "kernels/core/error.h"

namespace ks {

KsTensor viewOf(const void* data, int deviceType, int deviceIndex, DType dtype, const Shape& shape) {
  return {.data = const_cast<void*>(data),
          .device_type = deviceType,
          .device_id = deviceIndex,
          .ndim = static_cast<std::int32_t>(shape.size()),
          .type_code = info(dtype).code,
          .type_bits = static_cast<std::uint8_t>(8 * info(dtype).size),
          .type_lanes = 1,
          .shape = shape.data(),
          .strides = nullptr,
          .byte_offset = 0};
}

DType dtypeOf(const KsTensor& view) {
  using enum DType;
  for (const DType dtype : {UInt8, UInt16, Int32, Int64, Float32, Float64, Float16, BFloat16}) {
    if (info(dtype).code == view.type_code && 8 * info(dtype).size == view.type_bits) return dtype;
  }
  throw KernelError("a tensor has a dtype that is not supported");
}

std::vector<KsTensor> viewsOf(std::span<const Array> arrays) {
  std::vector<KsTensor> views;
  views.reserve(arrays.size());
  for (const auto& array : arrays)
    views.push_back(viewOf(array.bytes().data(), KS_DEVICE_CPU, 0, array.dtype(), array.shape()));
  return views;
}

KsCall callOf(std::span<const KsTensor> inputs, std::span<const KsTensor> outputs,
              std::span<const KsParam> params) {
  return {.inputs = inputs.data(),
          .outputs = outputs.data(),
          .params = params.data(),
          .input_count = static_cast<std::int32_t>(inputs.size()),
          .output_count = static_cast<std::int32_t>(outputs.size()),
          .param_count = static_cast<std::int32_t>(params.size()),
          .workspace = nullptr,
          .workspace_bytes = 0,
          .stream = nullptr};
}

std::vector<KsParam> paramsOf(const OpSpec& spec, const Params& params) {
  std::vector<KsParam> values(spec.params.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto& choices = spec.params[i].choices;
    const auto found = params.find(spec.params[i].name);
    if (found == params.end()) continue;
    if (const auto* real = std::get_if<double>(&found->second)) {
      values[i].real = *real;
    } else if (const auto* integer = std::get_if<std::int64_t>(&found->second)) {
      values[i].integer = *integer;
    } else {
      values[i].integer = std::ranges::find(choices, toString(found->second)) - choices.begin();
    }
  }
  return values;
}

void require(KsStatus status) {
  if (status.code == KS_OK) return;
  const char* message = status.message != nullptr ? status.message : "the launcher gave no reason";
  if (status.code == KS_UNSUPPORTED) throw UnsupportedError(message);
  throw KernelError(message);
}

Outputs callOnHost(const KsKernel& kernel, const Problem& problem, const std::vector<KsParam>& params) {
  Outputs arrays;
  for (const auto& [dtype, shape] : problem.outputs) arrays.emplace_back(dtype, shape);
  const auto inputs = viewsOf(problem.inputs);
  const auto outputs = viewsOf(arrays);
  KsCall call = callOf(inputs, outputs, params);
  if (kernel.workspace_size != nullptr) require(kernel.workspace_size(&call, &call.workspace_bytes));

  constexpr std::size_t kAlignment = 256;
  std::vector<std::byte> workspace(call.workspace_bytes + kAlignment);
  std::size_t space = workspace.size();
  call.workspace = workspace.data();
  std::align(kAlignment, call.workspace_bytes, call.workspace, space);
  if (kernel.prepare != nullptr) require(kernel.prepare(&call));
  require(kernel.launch(&call));
  return arrays;
}

}  // namespace ks
