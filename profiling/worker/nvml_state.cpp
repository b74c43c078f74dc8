#include "profiling/worker/nvml_state.h"

#if __has_include(<nvml.h>)
#include <dlfcn.h>
#include <fmt/format.h>
#include <nvml.h>
#include <unistd.h>

#include <filesystem>
#include <set>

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

// 0 where the GPU does not say.
template <class Kind>
int reading(const char* name, nvmlDevice_t device, Kind kind) {
  unsigned value = 0;
  return call(name, device, kind, &value) == NVML_SUCCESS ? static_cast<int>(value) : 0;
}

using Pids = std::vector<unsigned>;

std::optional<Pids> processes(const char* name, nvmlDevice_t device) {
  std::vector<nvmlProcessInfo_t> listed(1024);
  auto count = static_cast<unsigned>(listed.size());
  if (call(name, device, &count, listed.data()) != NVML_SUCCESS) return std::nullopt;
  Pids pids;
  for (const auto& process : std::span(listed).first(count)) pids.push_back(process.pid);
  return pids;
}

bool hasGpuOpen(pid_t pid) {
  std::error_code unreadable;
  for (const auto& file : std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", pid), unreadable)) {
    if (std::filesystem::read_symlink(file, unreadable).string().starts_with("/dev/nvidia")) return true;
  }
  return false;
}

// Neither this worker nor the window that started it, which draws on the GPU but not while it is timed.
std::optional<int> otherProcesses(nvmlDevice_t device) {
  auto compute = processes("nvmlDeviceGetComputeRunningProcesses_v3", device);
  auto graphics = processes("nvmlDeviceGetGraphicsRunningProcesses_v3", device);
  // A list that lacks this worker is one that NVML may not show.
  if (!compute || !graphics || compute->empty()) return std::nullopt;
  const auto self = static_cast<unsigned>(getpid());
  const auto parent = static_cast<unsigned>(getppid());
  if (std::ranges::count(*compute, self) > 0) {
    std::set all(compute->begin(), compute->end());
    all.insert(graphics->begin(), graphics->end());
    return static_cast<int>(all.size() - all.count(self) - all.count(parent));
  }
  // In a container the listed ids are not those that we know ourselves by, so ours are counted off.
  const auto listed = std::ssize(*compute) + std::ssize(*graphics);
  return static_cast<int>(listed - 1 - (listed > 1 && hasGpuOpen(getppid()) ? 1 : 0));
}

std::optional<std::set<std::string>> throttlesOf(nvmlDevice_t device) {
  unsigned long long reasons = 0;
  // Drivers before 535 have only the second name.
  if (call("nvmlDeviceGetCurrentClocksEventReasons", device, &reasons) != NVML_SUCCESS &&
      call("nvmlDeviceGetCurrentClocksThrottleReasons", device, &reasons) != NVML_SUCCESS)
    return std::nullopt;
  std::set<std::string> names;
  for (const auto& [bits, name] : kThrottles) {
    if ((reasons & bits) != 0) names.insert(name);
  }
  return names;
}

}  // namespace

void observeWithNvml(const char* pciBusId, std::optional<GpuState>& state) {
  static const bool kStarted = call("nvmlInit_v2") == NVML_SUCCESS;
  nvmlDevice_t device = nullptr;
  if (!kStarted || call("nvmlDeviceGetHandleByPciBusId_v2", pciBusId, &device) != NVML_SUCCESS) return;
  GpuState& seen =
      state ? *state : state.emplace(GpuState{.otherProcesses = 0, .throttles = std::vector<std::string>()});
  if (const int mhz = reading("nvmlDeviceGetClockInfo", device, NVML_CLOCK_SM); mhz > 0) {
    seen.minMhz = seen.minMhz == 0 ? mhz : std::min(seen.minMhz, mhz);
    seen.maxMhz = std::max(seen.maxMhz, mhz);
  }
  seen.memoryMhz = std::max(seen.memoryMhz, reading("nvmlDeviceGetClockInfo", device, NVML_CLOCK_MEM));
  seen.celsius = std::max(seen.celsius, reading("nvmlDeviceGetTemperature", device, NVML_TEMPERATURE_GPU));

  // "None" holds only if every look has succeeded. What one look has found stands.
  if (const auto others = otherProcesses(device); others > 0) {
    seen.otherProcesses = std::max(seen.otherProcesses, others);
  } else if (!others && seen.otherProcesses == 0) {
    seen.otherProcesses.reset();
  }
  if (auto now = throttlesOf(device); now && !now->empty()) {
    if (seen.throttles) now->insert(seen.throttles->begin(), seen.throttles->end());
    seen.throttles.emplace(now->begin(), now->end());
  } else if (!now && seen.throttles && seen.throttles->empty()) {
    seen.throttles.reset();
  }
}

}  // namespace ks
#else
void ks::observeWithNvml(const char* /*pciBusId*/, std::optional<GpuState>& /*state*/) {}
#endif
