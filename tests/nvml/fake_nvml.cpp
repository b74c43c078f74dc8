#include "tests/nvml/fake_nvml.h"

#pragma GCC visibility push(default)
#include <nvml.h>
#pragma GCC visibility pop

namespace {

nvmlReturn_t list(const std::optional<std::vector<unsigned>>& pids, unsigned* count,
                  nvmlProcessInfo_t* infos) {
  if (!pids) return NVML_ERROR_NO_PERMISSION;
  *count = 0;
  for (const unsigned pid : *pids) infos[(*count)++].pid = pid;
  return NVML_SUCCESS;
}

}  // namespace

ks::test::FakeNvml& ks::test::fakeNvml() {
  static FakeNvml fake;
  return fake;
}

nvmlReturn_t nvmlInit_v2() { return NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* /*pciBusId*/, nvmlDevice_t* /*device*/) {
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t /*device*/, unsigned* infoCount,
                                                     nvmlProcessInfo_t* infos) {
  return list(ks::test::fakeNvml().compute, infoCount, infos);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v3(nvmlDevice_t /*device*/, unsigned* infoCount,
                                                      nvmlProcessInfo_t* infos) {
  return list(ks::test::fakeNvml().graphics, infoCount, infos);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t /*device*/,
                                                    unsigned long long* clocksEventReasons) {
  const auto reasons = ks::test::fakeNvml().throttleReasons;
  *clocksEventReasons = reasons.value_or(0);
  return reasons ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}
