// The machine that a worker runs on, as the worker describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/core/spec.h"
#include "profiling/model/device_id.h"

namespace ks {

struct DeviceInfo {
  DeviceId id{};
  std::string name{};
  std::string computeCapability{};  ///< of a GPU, such as "9.0"
  std::optional<int> smCount{};
  std::optional<std::uint64_t> memoryBytes{};
  std::optional<std::uint64_t> l2Bytes{};
  std::optional<int> threads{};  ///< that libtorch uses on the CPU
};

/// A version that is not known is blank.
struct MachineInfo {
  std::string kernelscope{}, build{}, system{}, libtorch{};
  std::string cudaRuntime{}, cudaDriver{}, driver{};
  std::vector<DeviceInfo> devices{};  ///< the GPUs first, and the CPU last

  /// Null if the machine has no such device.
  const DeviceInfo* find(const DeviceId& id) const;
};

/// What a worker says of itself when it starts.
struct Catalogue {
  std::vector<OpSpec> specs{};
  std::string whyNoGpu{};  ///< blank if there is a usable GPU
  MachineInfo machine{};
};

Json toJson(const MachineInfo& machine);
void fromJson(const Json& json, MachineInfo& machine);

}  // namespace ks
