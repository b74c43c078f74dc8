#include <chrono>
#include <cstring>
#include <new>

#include "kernels/api/kernel.h"
#include "profiling/measure/device.h"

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
  void fill(const Memory& memory, std::uint8_t byte, std::size_t bytes) override {
    std::memset(memory.get(), byte, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) override { std::memcpy(to, from, bytes); }
  void synchronise() override {}

  std::optional<double> time(const std::function<void()>& work, Method /*method*/) override {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
};

}  // namespace

std::unique_ptr<Device> openDevice(const std::string& id) {
  if (id == "cpu") return std::make_unique<CpuDevice>();
  return openGpu(std::stoi(id.substr(id.find(':') + 1)));
}

}  // namespace ks
