// Loads the worker's library, or with --python becomes a Python that loads it. A Python kernel needs the very
// libtorch that `import torch` loads, so this program links none.
#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <sstream>

#include "app/exit_code.h"
#include "kernels/core/error.h"
#include "profiling/base/files.h"
#include "profiling/user_code/tools.h"

namespace {

namespace fs = std::filesystem;
namespace built_with = ks::built_with;

constexpr std::string_view kPythonFlag = "--python=";
constexpr std::pair kOldestPython{3, 10};
constexpr const char* kAskForPython = "name a Python, or its environment's folder, with --python";

// A wheel may have been installed into another environment than it was built in.
fs::path ownPython() {
  if (!ks::torchBesideWheel().empty()) {
    const fs::path versioned = ks::installPrefix().parent_path().parent_path();  // PREFIX/lib/python3.N
    fs::path python = versioned.parent_path().parent_path() / "bin" / versioned.filename();
    if (fs::exists(python)) return python;
  }
  if (*built_with::kPython == '\0')
    throw ks::MachineError(
        fmt::format("this KernelScope was built against a libtorch that no Python has; {}", kAskForPython));
  if (!fs::exists(built_with::kPython))
    throw ks::MachineError(fmt::format("this KernelScope was built with {}, which is gone; {}",
                                       built_with::kPython, kAskForPython));
  return built_with::kPython;
}

// Another program might take start.py for a script of its own, and an old Python cannot parse it.
void requirePython(const fs::path& program) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  const std::string said =
      ks::runToCompletion({program, "--version"}, {}, [&] {
        if (std::chrono::steady_clock::now() > deadline)
          throw ks::MachineError(
              fmt::format("{} --version did not answer in a minute; {}", program.string(), kAskForPython));
      }).output;
  std::istringstream lines(said);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string name;
    std::pair version{0, 0};
    char dot = 0;
    if (!(words >> name >> version.first >> dot >> version.second) || name != "Python") continue;
    if (version >= kOldestPython) return;
    throw ks::MachineError(fmt::format("{} is {}; name a Python {}.{} or later with --python",
                                       program.string(), line, kOldestPython.first, kOldestPython.second));
  }
  throw ks::MachineError(
      fmt::format("{} is not a working Python{}; {}", program.string(),
                  said.empty() ? "" : " (it says: " + said.substr(0, said.find('\n')) + ")", kAskForPython));
}

// Links are not followed: a virtual environment's Python is a link to one that lacks its packages.
fs::path chosenPython(std::string name) {
  // A shell leaves the tilde in --python=~/env, and a remote machine has another home.
  if (name.starts_with("~/")) name.replace(0, 1, ks::variable("HOME"));
  const fs::path path = name;
  std::error_code ignored;
  const bool isFolder = fs::is_directory(path, ignored);
  fs::path program = ks::findProgram(
      isFolder ? ks::Argv{path / "bin/python", path / "bin/python3", path / "python", path / "python3"}
               : ks::Argv{name});
  if (!fs::is_regular_file(program, ignored)) {
    const char* why = isFolder                    ? "has no bin/python"
                      : !path.has_parent_path()   ? "is not on PATH"
                      : fs::exists(path, ignored) ? "is not a program"
                                                  : "does not exist";
    throw ks::MachineError(fmt::format("{} {}; {}", name, why, kAskForPython));
  }
  requirePython(program);
  return program;
}

[[noreturn]] void becomePython(const std::string& chosen, const char* stream) {
  const fs::path python = chosen.empty() ? ownPython() : chosenPython(chosen);
  const fs::path libtorch = ks::findLibtorch();
  ks::Argv words{python};
  // The packages in the user's site folder were not made for an environment that came with this program.
  if (chosen.empty() && !ks::isWheel() && fs::exists(python.parent_path().parent_path() / "conda-meta") &&
      libtorch.string().starts_with(python.parent_path().parent_path().string()))
    words.emplace_back("-s");
  words.insert(words.end(),
               {(ks::installPrefix() / built_with::kPythonPackage / "_worker/start.py").lexically_normal(),
                libtorch, chosen.empty() ? "own" : "chosen", stream});
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execv(pointers[0], pointers.data());
  throw ks::MachineError(fmt::format("the Python {} cannot be started: {}", words[0], std::strerror(errno)));
}

// pip upgrades and removes PyTorch with no regard for what was built against it.
bool hasItsLibtorch() {
  const fs::path file = ks::findLibtorch() / "share/cmake/Torch/TorchConfigVersion.cmake";
  return fs::exists(file) && ks::readFile(file).find("\"" KS_TORCH_VERSION "\"") != std::string::npos;
}

int start(int argc, char** argv) {
  if (argc == 3 && std::string_view(argv[1]).starts_with(kPythonFlag))
    becomePython(argv[1] + kPythonFlag.size(), argv[2]);
  // Python can tell whether the present one will do, and what mends it if not.
  if (argc == 2 && ks::isWheel() && !hasItsLibtorch()) becomePython("", argv[1]);
  void* library =
      dlopen((ks::installPrefix() / "lib/libkernelscope_worker.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* serve = library != nullptr ? dlsym(library, "kernelscopeServe") : nullptr;
  if (serve == nullptr) throw ks::MachineError(fmt::format("the worker cannot be loaded: {}", dlerror()));
  return reinterpret_cast<int (*)(int, char**, const void*)>(serve)(argc, argv, nullptr);
}

}  // namespace

int main(int argc, char** argv) { return ks::guardedMain(start, argc, argv); }
