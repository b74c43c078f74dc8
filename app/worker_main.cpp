// Loads the worker's library, or with --python becomes a Python that loads it. A Python kernel needs the very
// libtorch that `import torch` loads, so this program links none.
#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "app/exit_code.h"
#include "kernels/core/error.h"
#include "profiling/base/process.h"
#include "profiling/base/version.h"

namespace {

constexpr std::string_view kPythonFlag = "--python=";

[[noreturn]] void becomePython(const std::string& chosen, const char* stream) {
  namespace built_with = ks::built_with;
  const std::filesystem::path own = built_with::kPython;
  if (chosen.empty() && own.empty())
    throw ks::MachineError(
        "this KernelScope was built against a libtorch that no Python has; name a Python in which the "
        "package "
        "kernelscope is installed, with --python");
  ks::Argv words{chosen.empty() ? own.string() : chosen};
  // A PyTorch in the user's site folder would come before the environment's own.
  if (chosen.empty() &&
      std::string_view(built_with::kTorchRoot).starts_with(own.parent_path().parent_path().string()))
    words.emplace_back("-s");
  words.insert(words.end(),
               {(ks::installPrefix() / built_with::kPythonPackage / "_worker/start.py").lexically_normal(),
                built_with::kTorchRoot, stream});
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execvp(pointers[0], pointers.data());
  throw ks::MachineError(fmt::format("the Python {} cannot be started: {}", words[0], std::strerror(errno)));
}

int start(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]).starts_with(kPythonFlag))
    becomePython(argv[1] + kPythonFlag.size(), argv[2]);
  void* library =
      dlopen((ks::installPrefix() / "lib/libkernelscope_worker.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* serve = library != nullptr ? dlsym(library, "kernelscopeServe") : nullptr;
  if (serve == nullptr) throw ks::MachineError(fmt::format("the worker cannot be loaded: {}", dlerror()));
  return reinterpret_cast<int (*)(int, char**, const void*)>(serve)(argc, argv, nullptr);
}

}  // namespace

int main(int argc, char** argv) { return ks::guardedMain(start, argc, argv); }
