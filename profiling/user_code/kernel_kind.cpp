#include "profiling/user_code/kernel_kind.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "profiling/user_code/kinds/compiled_source.h"
#include "profiling/user_code/kinds/python_source.h"
#include "profiling/user_code/kinds/saved_module.h"
#include "profiling/user_code/kinds/shared_library.h"

namespace ks {
namespace {

// A PyTorch extension is not a kind of its own: it is a source file or a library that registers torch ops.
const std::vector<KernelKind>& kernelKinds() {
  static const std::vector<KernelKind> kKinds{
      {.extensions = {".cu"},
       .gpuOnly = true,
       .scan = scanSource,
       .hasCompiler = hasNvcc,
       .build = buildCuda,
       .load = loadLibrary},
      {.extensions = {".cpp", ".cc", ".cxx"}, .scan = scanSource, .build = buildCpp, .load = loadLibrary},
      {.extensions = {".c"}, .scan = scanSource, .build = buildC, .load = loadLibrary},
      {.extensions = {".so"}, .scan = scanLibrary, .load = loadLibrary},
      {.extensions = {".py"},
       .needsPython = true,
       .scan = scanPython,
       .build = snapshotPython,
       .load = loadPython},
      {.extensions = {".pt"}, .roles = {FileRole::Reference}, .load = loadSavedModule},
  };
  return kKinds;
}

bool hasRole(const KernelKind& kind, FileRole role) { return std::ranges::count(kind.roles, role) > 0; }

}  // namespace

const KernelKind* findKernelKind(const std::filesystem::path& path, FileRole role) {
  for (const KernelKind& kind : kernelKinds()) {
    if (hasRole(kind, role) && std::ranges::count(kind.extensions, path.extension().string()) > 0)
      return &kind;
  }
  return nullptr;
}

std::vector<std::string> extensionsFor(FileRole role) {
  std::vector<std::string> extensions;
  for (const KernelKind& kind : kernelKinds()) {
    if (hasRole(kind, role)) std::ranges::copy(kind.extensions, std::back_inserter(extensions));
  }
  return extensions;
}

std::string listExtensions(FileRole role) {
  const auto extensions = extensionsFor(role);
  return fmt::format("{} or {}", fmt::join(extensions.begin(), extensions.end() - 1, ", "),
                     extensions.back());
}

}  // namespace ks
