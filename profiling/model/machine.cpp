#include "profiling/model/machine.h"

#include <algorithm>

#include "profiling/base/json_fields.h"

namespace ks {

const DeviceInfo* MachineInfo::find(const DeviceId& id) const {
  const auto found = std::ranges::find(devices, id, &DeviceInfo::id);
  return found == devices.end() ? nullptr : &*found;
}

void mapFields(auto& field, DeviceInfo& device) {
  field("id", device.id);
  field("name", device.name);
  field.ifPresent("compute_capability", device.computeCapability);
  field.ifPresent("multiprocessors", device.smCount);
  field.ifPresent("memory_bytes", device.memoryBytes);
  field.ifPresent("l2_bytes", device.l2Bytes);
  field.ifPresent("threads", device.threads);
}

void mapFields(auto& field, MachineInfo& machine) {
  field.ifPresent("kernelscope", machine.kernelscope);
  field.ifPresent("build", machine.build);
  field.ifPresent("system", machine.system);
  field.ifPresent("libtorch", machine.libtorch);
  field.ifPresent("cuda_runtime", machine.cudaRuntime);
  field.ifPresent("cuda_driver", machine.cudaDriver);
  field.ifPresent("driver", machine.driver);
  field("devices", machine.devices);
}

Json toJson(const MachineInfo& machine) { return encodeFields(machine); }
void fromJson(const Json& json, MachineInfo& machine) { decodeFields(json, machine); }

}  // namespace ks
