#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <new>
#include <thread>
#include <vector>

#include <fmt/format.h>
#include "kernels/core/error.h"
#include "kernels/core/memory.h"
#include "kernels/include/kernelscope.h"
#include "kernels/libtorch/library.h"
#include "profiling/worker/device.h"

namespace ks {
namespace {

class CpuDevice : public Device {
 public:
  int type() const override { return KS_DEVICE_CPU; }
  int index() const override { return 0; }
  void* stream() const override { return nullptr; }

  Memory allocate(std::size_t bytes) override {
    constexpr std::align_val_t kAlignment{256};
    return {::operator new(bytes, kAlignment), [](void* memory) { ::operator delete(memory, kAlignment); }};
  }
  std::size_t freeBytes() const override { return availableMemoryBytes(); }

  void fill(const Memory& memory, std::uint8_t byte, std::size_t bytes) override {
    std::memset(memory.get(), byte, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void copyWithin(const Memory& to, const Memory& from, std::size_t bytes) override {
    const auto parts = static_cast<std::size_t>(torchThreads());
    std::vector<std::jthread> threads;
    for (std::size_t part = 0; part < parts; ++part) {
      const std::size_t begin = bytes * part / parts;
      threads.emplace_back([&, begin, end = bytes * (part + 1) / parts] {
        std::memcpy(static_cast<std::byte*>(to.get()) + begin, static_cast<std::byte*>(from.get()) + begin,
                    end - begin);
      });
    }
  }
  void synchronise() override {}

  std::optional<double> time(const std::function<void()>& work, Method /*method*/) override {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
};

}  // namespace

void Device::requireFreeMemory(std::size_t bytes) const {
  constexpr std::size_t kNotWorthAsking = 64 << 20;
  if (bytes <= kNotWorthAsking) return;
  if (const auto free = freeBytes(); bytes > free)
    throw MemoryError(fmt::format("it needs {:.1f} GB of {} memory, and {:.1f} GB is free",
                                  static_cast<double>(bytes) / 1e9, type() == KS_DEVICE_CUDA ? "GPU" : "host",
                                  static_cast<double>(free) / 1e9));
}

bool underSanitizer() { return std::getenv("NV_SANITIZER_INJECTION_PORT_BASE") != nullptr; }

bool underProfiler() {
  constexpr std::array kSigns{"CUDA_INJECTION64_PATH", "NSYS_PROFILING_SESSION_ID",
                              "NV_COMPUTE_PROFILER_PERFWORKS_DIR"};
  return underSanitizer() ||
         std::ranges::any_of(kSigns, [](const char* name) { return std::getenv(name) != nullptr; });
}

std::unique_ptr<Device> openDevice(DeviceId id) {
  if (id.isCpu()) return std::make_unique<CpuDevice>();
  return openGpu(id.index);
}

}  // namespace ks
