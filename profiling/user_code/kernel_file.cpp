#include "profiling/user_code/kernel_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/error.h"
#include "profiling/base/files.h"

namespace ks {
namespace fs = std::filesystem;

fs::path KernelFile::pathIn(const std::string& name) {
  std::error_code ignored;
  return fs::exists(name, ignored) ? name : name.substr(0, name.find(':', name.rfind('/') + 1));
}

KernelFile KernelFile::read(const std::string& name) {
  std::error_code ignored;
  const std::string given = pathIn(name).string();
  const fs::path path = fs::absolute(given, ignored).lexically_normal();
  if (!fs::exists(path, ignored)) throw InputError(fmt::format("the kernel {} does not exist", name));
  const KernelKind* kind = findKernelKind(path, FileRole::Kernel);
  if (kind == nullptr)
    throw InputError(fmt::format("{} is not a kernel file: its name must end in {}", name,
                                 listExtensions(FileRole::Kernel)));
  KernelFile file = read(path, *kind);
  if (given != name) file.function = name.substr(given.size() + 1);
  return file;
}

KernelFile KernelFile::read(const fs::path& path, const KernelKind& kind) {
  KernelFile file;
  file.path = path;
  file.kind = &kind;
  if (kind.scan != nullptr) {
    kind.scan(file);
  } else {
    file.contents[path.string()] = readFile(path);
  }
  return file;
}

void KernelFile::addOp(const std::string& op) {
  if (std::ranges::count(ops, op) == 0) ops.push_back(op);
}

}  // namespace ks
