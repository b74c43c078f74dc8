// Preloaded into nsys. It copies the environment of every process on the machine into its report, whatever
// its own is, and has no option against that. With this, it finds those files empty.
#include <dlfcn.h>

#include <cstring>

namespace {

void* openUnlessEnvironment(const char* function, const char* path, const char* mode) {
  const char* name = path != nullptr && std::strncmp(path, "/proc/", 6) == 0 ? std::strrchr(path, '/') : "";
  const auto next = reinterpret_cast<void* (*)(const char*, const char*)>(dlsym(RTLD_NEXT, function));
  return next(std::strcmp(name, "/environ") == 0 ? "/dev/null" : path, mode);
}

}  // namespace

extern "C" void* fopen(const char* path, const char* mode) {
  return openUnlessEnvironment("fopen", path, mode);
}
extern "C" void* fopen64(const char* path, const char* mode) {
  return openUnlessEnvironment("fopen64", path, mode);
}
