#include "kernels/libtorch/poisoned_memory.h"

#include <ATen/Context.h>
#include <c10/core/CPUAllocator.h>
#include <malloc.h>
#ifdef KS_WITH_CUDA
#include <c10/cuda/CUDACachingAllocator.h>
#include <cuda_runtime_api.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <unordered_map>

#include <bit>
#include "kernels/core/views.h"
#include "kernels/libtorch/results.h"

namespace ks {
namespace {

// The CUDA caching allocator rounds every size up to a multiple of this, and the rest is the guard band.
constexpr std::size_t kBlockBytes = 512;
constexpr std::size_t kHostGuardBytes = 4096;

class Poisoner final : public c10::Allocator {
 public:
  struct Allocation {
    std::size_t bytes, guardBytes;
  };

  c10::DataPtr allocate(std::size_t bytes) override {
    if (!isActive || bytes == 0) return original->allocate(bytes);
    c10::DataPtr memory = original->allocate(bytes + kHostGuardBytes);
    std::memset(memory.get(), byte, bytes + kHostGuardBytes);
    record(memory.get(), {bytes, kHostGuardBytes});
    return memory;
  }
  c10::DeleterFnPtr raw_deleter() const override { return original->raw_deleter(); }
  void copy_data(void* to, const void* from, std::size_t bytes) const override {
    original->copy_data(to, from, bytes);
  }

  void record(const void* address, Allocation allocation) {
    const std::scoped_lock lock(mutex);
    allocations[address] = allocation;
  }

  c10::Allocator* original = c10::GetCPUAllocator();
  std::atomic<bool> isActive = false;
  std::uint8_t byte = 0;
  std::mutex mutex;
  std::unordered_map<const void*, Allocation> allocations;
};

// Never destroyed, since a tensor keeps a pointer to its allocator.
Poisoner& poisoner() {
  static auto* const kPoisoner = new Poisoner();
  return *kPoisoner;
}

void watchGpuAllocations() {
#ifdef KS_WITH_CUDA
  at::globalContext().lazyInitDevice(at::kCUDA);
  if (c10::cuda::CUDACachingAllocator::name() != "native") return;
  c10::cuda::CUDACachingAllocator::attachAllocatorTraceTracker([](const auto& entry) {
    if (!poisoner().isActive || entry.action_ != decltype(entry.action_)::ALLOC) return;
    auto* stream = static_cast<cudaStream_t>(entry.stream_);
    // The fill must not become part of a graph that the kernel captures for itself.
    if (cudaStreamCaptureStatus status{}; stream != nullptr &&
                                          cudaStreamIsCapturing(stream, &status) == cudaSuccess &&
                                          status != cudaStreamCaptureStatusNone)
      return;
    auto* address = std::bit_cast<void*>(entry.addr_);
    const std::size_t block = (entry.size_ + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
    cudaMemsetAsync(address, poisoner().byte, block, stream);
    poisoner().record(address, {entry.size_, block - entry.size_});
  });
#endif
}

}  // namespace

PoisonedAllocations::PoisonedAllocations(std::uint8_t byte, bool onGpu, bool isNewCall) {
  static std::once_flag watching;
  if (onGpu) std::call_once(watching, watchGpuAllocations);
  if (isNewCall) {
    const std::scoped_lock lock(poisoner().mutex);
    poisoner().allocations.clear();
  }
  poisoner().byte = byte;
  poisoner().isActive = true;
  if (onGpu) return;
  c10::SetCPUAllocator(&poisoner());
  // This does the same for NumPy's arrays: glibc fills them with the complement.
  mallopt(M_PERTURB, byte ^ 0xFF);
}

PoisonedAllocations::~PoisonedAllocations() {
  mallopt(M_PERTURB, 0);
  c10::SetCPUAllocator(poisoner().original);
  poisoner().isActive = false;
}

std::size_t PoisonedAllocations::overrunOf(const KsTensor& tensor) {
  Poisoner::Allocation allocation{};
  if (const std::scoped_lock lock(poisoner().mutex); poisoner().allocations.contains(tensor.data))
    allocation = poisoner().allocations.at(tensor.data);
  if (allocation.guardBytes == 0) return 0;
  const Shape shape{static_cast<std::int64_t>(allocation.guardBytes)};
  const Array band = copyToHost(viewOf(static_cast<std::byte*>(tensor.data) + allocation.bytes,
                                       tensor.device_type, tensor.device_id, DType::UInt8, shape));
  const auto bytes = band.values<std::uint8_t>();
  return bytes.rend() - std::find_if(bytes.rbegin(), bytes.rend(),
                                     [](std::uint8_t each) { return each != poisoner().byte; });
}

}  // namespace ks
