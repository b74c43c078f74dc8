#include "profiling/measure/nvml_state.h"

#if __has_include(<nvml.h>)
#include <dlfcn.h>
#include <nvml.h>

#include <algorithm>

namespace ks {
namespace {

struct Throttle {
  unsigned long long bits;
  const char* name;
};
constexpr std::array kThrottles{
    Throttle{nvmlClocksEventReasonSwPowerCap, "power cap"},
    Throttle{nvmlClocksEventReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown, "heat"},
    Throttle{nvmlClocksThrottleReasonHwSlowdown | nvmlClocksThrottleReasonHwPowerBrakeSlowdown,
             "hardware slowdown"},
    Throttle{nvmlClocksEventReasonApplicationsClocksSetting, "set clocks"}};

template <class... Arguments>
nvmlReturn_t call(const char* name, Arguments... arguments) {
  static void* const kLibrary = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void* function = kLibrary != nullptr ? dlsym(kLibrary, name) : nullptr;
  return function != nullptr ? reinterpret_cast<nvmlReturn_t (*)(Arguments...)>(function)(arguments...)
                             : NVML_ERROR_FUNCTION_NOT_FOUND;
}

// 0 where the card does not say.
template <class Kind>
int reading(const char* name, nvmlDevice_t device, Kind kind) {
  unsigned value = 0;
  return call(name, device, kind, &value) == NVML_SUCCESS ? static_cast<int>(value) : 0;
}

int processes(const char* name, nvmlDevice_t device) {
  std::vector<nvmlProcessInfo_t> listed(256);
  auto count = static_cast<unsigned>(listed.size());
  const nvmlReturn_t result = call(name, device, &count, listed.data());
  return result == NVML_SUCCESS || result == NVML_ERROR_INSUFFICIENT_SIZE ? static_cast<int>(count) : 0;
}

}  // namespace

void observeWithNvml(const char* pciBusId, std::optional<GpuState>& state) {
  static const bool kStarted = call("nvmlInit_v2") == NVML_SUCCESS;
  nvmlDevice_t device = nullptr;
  if (!kStarted || call("nvmlDeviceGetHandleByPciBusId_v2", pciBusId, &device) != NVML_SUCCESS) return;
  const int mhz = reading("nvmlDeviceGetClockInfo", device, NVML_CLOCK_SM);
  if (!state) state.emplace().leastMhz = mhz;
  state->leastMhz = std::min(state->leastMhz, mhz);
  state->mostMhz = std::max(state->mostMhz, mhz);
  state->memoryMhz = reading("nvmlDeviceGetClockInfo", device, NVML_CLOCK_MEM);
  state->celsius =
      std::max(state->celsius, reading("nvmlDeviceGetTemperature", device, NVML_TEMPERATURE_GPU));
  // Counted, since in a container the listed ids are not those that we know ourselves by.
  state->otherProcesses = std::max(
      state->otherProcesses, std::max(processes("nvmlDeviceGetComputeRunningProcesses_v3", device) - 1, 0) +
                                 processes("nvmlDeviceGetGraphicsRunningProcesses_v3", device));
  unsigned long long reasons = 0;
  call("nvmlDeviceGetCurrentClocksEventReasons", device, &reasons);
  for (const auto& [bits, name] : kThrottles) {
    if ((reasons & bits) != 0 && std::ranges::count(state->throttles, name) == 0)
      state->throttles.emplace_back(name);
  }
}

}  // namespace ks
#else
void ks::observeWithNvml(const char* /*pciBusId*/, std::optional<GpuState>& /*state*/) {}
#endif
