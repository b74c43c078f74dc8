#include "kernels/libtorch/tensor.h"

#include <ATen/Parallel.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/InferenceMode.h>
#include <c10/core/StreamGuard.h>
#include <torch/version.h>
#ifdef KS_WITH_CUDA
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>
#endif

#include "kernels/common/launcher.h"
#include "kernels/core/error.h"
#include "kernels/libtorch/library.h"

namespace ks {
namespace {

at::ScalarType scalarType(const KsTensor& view) {
  if (view.type_code == KS_TYPE_BFLOAT) return at::kBFloat16;
  if (view.type_code == KS_TYPE_FLOAT && view.type_bits == 16) return at::kHalf;
  if (view.type_code == KS_TYPE_FLOAT) return view.type_bits == 64 ? at::kDouble : at::kFloat;
  if (view.type_code == KS_TYPE_INT) return view.type_bits == 64 ? at::kLong : at::kInt;
  return view.type_bits == 16 ? at::kUInt16 : at::kByte;
}

at::Device deviceOf(const KsTensor& view) {
  if (view.device_type == KS_DEVICE_CPU) return at::kCPU;
  return {at::kCUDA, static_cast<at::DeviceIndex>(view.device_id)};
}

std::optional<c10::Stream> streamOf([[maybe_unused]] const KsCall& call) {
#ifdef KS_WITH_CUDA
  if (const at::Device device = ks::deviceOf(call); device.is_cuda()) {
    if (call.stream == nullptr) return c10::cuda::getDefaultCUDAStream(device.index()).unwrap();
    return c10::cuda::getStreamFromExternal(static_cast<cudaStream_t>(call.stream), device.index()).unwrap();
  }
#endif
  return std::nullopt;
}

}  // namespace

at::Device deviceOf(const KsCall& call) {
  return deviceOf(call.output_count > 0 ? call.outputs[0] : call.inputs[0]);
}

at::Tensor toTorch(const KsTensor& view) {
  if (view.data == nullptr) return {};
  // Naming the device spares libtorch a query of the driver for each pointer.
  return at::for_blob(view.data, at::IntArrayRef(view.shape, view.ndim))
      .options(at::TensorOptions(scalarType(view)).device(deviceOf(view)))
      .target_device(deviceOf(view))
      .make_tensor();
}

KsStatus runWithTorch(const KsCall& call, const std::function<void()>& body) {
  try {
    const c10::InferenceMode noAutograd;
    const c10::OptionalStreamGuard onStream(streamOf(call));
    body();
  } catch (const c10::Error& error) {
    throw KernelError(error.what_without_backtrace());
  }
  return kOk;
}

std::string torchVersion() { return TORCH_VERSION; }

std::size_t torchPeakBytes([[maybe_unused]] int gpu, const std::function<void()>& work) {
#ifdef KS_WITH_CUDA
  if (auto* allocator = c10::cuda::CUDACachingAllocator::get(); allocator->initialized()) {
    const auto index = static_cast<c10::DeviceIndex>(gpu);
    allocator->resetPeakStats(index);
    const auto before = allocator->getDeviceStats(index).allocated_bytes[0].current;
    work();
    return allocator->getDeviceStats(index).allocated_bytes[0].peak - before;
  }
#endif
  work();
  return 0;
}

void emptyTorchCache() {
#ifdef KS_WITH_CUDA
  if (c10::cuda::CUDACachingAllocator::get()->initialized()) c10::cuda::CUDACachingAllocator::emptyCache();
#endif
}

int torchThreads() { return at::get_num_threads(); }

}  // namespace ks
