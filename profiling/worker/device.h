#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "profiling/model/case.h"
#include "profiling/model/machine.h"

namespace ks {

/// Memory on a device, aligned to 256 bytes.
using Memory = std::shared_ptr<void>;

struct Method {
  bool cold = false;     ///< overwrite the GPU's L2 cache first
  bool blocked = false;  ///< a blocking kernel stalls the stream until all of the work is queued
};

class Gpu;

/// The CPU or a GPU, with one stream. A CUDA failure throws KernelError.
class Device {
 public:
  virtual ~Device() = default;

  virtual int type() const = 0;  ///< KS_DEVICE_*
  virtual int index() const = 0;
  virtual void* stream() const = 0;
  virtual Gpu* gpu() { return nullptr; }

  virtual Memory allocate(std::size_t bytes) = 0;
  virtual std::size_t freeBytes() const = 0;
  /// Throws MemoryError, with both amounts, if fewer bytes are free.
  void requireFreeMemory(std::size_t bytes) const;
  /// A kernel can change settings of the stream and the device, such as what persists in L2. Each owner gets
  /// back those that it left, and never another's.
  virtual void restoreSettingsOf(const std::string& /*owner*/) {}
  /// Frees what it and libtorch have cached, for other programs to use.
  virtual void releaseMemory() {}
  /// Makes its stream CUDA's default stream, or its own again. A graph is always captured on its own.
  virtual void useDefaultStream(bool /*isDefault*/) {}
  virtual void fill(const Memory& memory, std::uint8_t byte, std::size_t bytes) = 0;
  /// To or from host memory, after everything queued so far.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  /// Between two of the device's own buffers, as fast as it can, and on a GPU without waiting.
  virtual void copyWithin(const Memory& to, const Memory& from, std::size_t bytes) = 0;
  /// Waits for every stream. Throws LaunchError if CUDA has refused a launch since the last wait.
  virtual void synchronise() = 0;

  /// The milliseconds that `work` takes: between two events on a GPU, on the steady clock on the CPU.
  /// Nothing if it was to be blocked, but waited for the GPU or queued more than the driver takes at once.
  virtual std::optional<double> time(const std::function<void()>& work, Method method) = 0;
};

/// What CUPTI saw of some calls.
struct Profile {
  std::vector<GpuWork> work;
  std::size_t allocatedBytes = 0;  ///< the most that one call held of what it allocated itself
  std::string whyNot;              ///< set if CUPTI could not be used
  TracedCall last{};               ///< its start is on the steady clock
};

class Gpu : public Device {
 public:
  Gpu* gpu() final { return this; }

  virtual std::size_t cacheBytes() const = 0;
  /// Of float32 without tensor cores, from its lanes and its highest clock; 0 if it does not tell them.
  virtual double peakOperationsPerMs() const = 0;
  virtual void launchEmptyKernel() = 0;
  /// Returns what replays the work as a graph; nothing if it cannot be captured.
  virtual std::function<void()> capture(const std::function<void()>& work) = 0;
  /// Each call starts on a cold cache.
  virtual Profile profile(const std::function<void()>& work, int calls) = 0;
  /// Has a profiler round the worker, which started idle, watch this work alone.
  virtual void expose(const std::function<void()>& work) = 0;
  /// The cubins that CUDA loads for the work, if it has not run before.
  virtual std::vector<std::string> modulesOf(const std::function<void()>& work) = 0;
  /// Adds the clocks, throttles and neighbours of this moment. Does nothing without NVML.
  virtual void observe(std::optional<GpuState>& state) = 0;
};

/// Nsight's tools and compute-sanitizer serialise launches, so a kernel that waits for the host would only
/// run into its time-out.
bool underProfiler();
bool underSanitizer();

std::unique_ptr<Device> openDevice(DeviceId id);

/// Adds the GPUs and CUDA's versions to `machine`. Returns why there is no usable GPU, or nothing if there is
/// one.
std::string describeGpus(MachineInfo& machine);
std::unique_ptr<Device> openGpu(int index);

}  // namespace ks
