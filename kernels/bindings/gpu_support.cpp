#include "kernels/bindings/gpu_support.h"

#include <dlfcn.h>

#include <memory>
#include <stdexcept>

namespace ks::bind {
namespace {

#ifdef KS_CUDA_MAJOR
constexpr int kBuiltMajor = KS_CUDA_MAJOR;
#else
constexpr int kBuiltMajor = 0;
#endif
constexpr int kLeastMajor = 12;
constexpr int kLeastCapability = 75;
// CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR.
constexpr int kMajorAttribute = 75;
constexpr int kMinorAttribute = 76;

// The driver is asked, since the runtime answers little beside one that is too old. Its functions are looked
// up, so that a binding also loads on a machine that has none.
template <class... Arguments>
bool ask(void* driver, const char* name, Arguments... arguments) {
  auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
  return function != nullptr && function(arguments...) == 0;
}

std::string whyGpuIsTooOld(void* driver) {
  int device = 0, major = 0, minor = 0;
  if (!ask(driver, "cuCtxGetDevice", &device) ||
      !ask(driver, "cuDeviceGetAttribute", &major, kMajorAttribute, device) ||
      !ask(driver, "cuDeviceGetAttribute", &minor, kMinorAttribute, device))
    return "";
  const int capability = (10 * major) + minor;
  if (capability >= kLeastCapability) return "";
  return "the GPU is sm_" + std::to_string(capability) + ", and the kernels need sm_" +
         std::to_string(kLeastCapability) + " or later; use a newer GPU, or the CPU";
}

std::string whyDriverIsTooOld(void* driver) {
  int version = 0;
  if (!ask(driver, "cuDriverGetVersion", &version)) return "";
  const int major = version / 1000, minor = version % 1000 / 10;
  if (major >= kBuiltMajor) return "";
  return "the NVIDIA driver supports only CUDA " + std::to_string(major) + "." + std::to_string(minor) +
         ", and this build of kernelscope is for CUDA " + std::to_string(kBuiltMajor) +
         "; update the driver" +
         (major >= kLeastMajor ? ", or install kernelscope for CUDA " + std::to_string(major) : "");
}

}  // namespace

std::string whyGpuIsUnsupported() {
  const std::unique_ptr<void, int (*)(void*)> driver(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD),
                                                     dlclose);
  if (!driver) return "";
  // The GPU comes first, since no driver mends that.
  const std::string why = whyGpuIsTooOld(driver.get());
  return why.empty() ? whyDriverIsTooOld(driver.get()) : why;
}

void awaitStream(void* stream) {
  static void* const kDriver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  static auto* const kSynchronise = reinterpret_cast<int (*)(void*)>(dlsym(kDriver, "cuStreamSynchronize"));
  if (kSynchronise == nullptr) throw std::runtime_error("kernelscope: the NVIDIA driver is not loaded");
  const int error = kSynchronise(stream);
  if (error == 0) return;
  const char* reason = nullptr;
  ask(kDriver, "cuGetErrorString", error, &reason);
  throw std::runtime_error(std::string("kernelscope: CUDA error while waiting for the stream: ") +
                           (reason != nullptr ? reason : "unknown"));
}

}  // namespace ks::bind
