#include "profiling/user_code/op_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "kernels/core/error.h"
#include "profiling/base/files.h"
#include "profiling/user_code/op_spec.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// The folder may also hold scripts, and modules that the others import.
bool isKernelOf(const OpSpec& spec, const fs::path& path) {
  const KernelKind* kind = findKernelKind(path, FileRole::Kernel);
  if (kind == nullptr || path.filename().string().starts_with('.')) return false;
  return !kind->needsPython || KernelFile::read(path, *kind).defines(spec.name);
}

}  // namespace

OpFolder OpFolder::read(const fs::path& folder) {
  if (!isOpFolder(folder))
    throw InputError(fmt::format("{} is not an op's folder: it has no spec.json", folder.string()));
  OpFolder op;
  op.path = fs::canonical(folder);
  try {
    readOpSpec(Json::parse(readFile(op.path / "spec.json")), op);
  } catch (const Json::parse_error& error) {
    const std::string_view message = error.what();
    throw InputError(
        fmt::format("{}: {}", (folder / "spec.json").string(), message.substr(message.find(' ') + 1)));
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: {}", (folder / "spec.json").string(), error.what()));
  }
  for (const auto& entry : fs::directory_iterator(op.path)) {
    const fs::path& path = entry.path();
    if (path.stem() != kReference) {
      if (isKernelOf(op.spec, path)) op.kernels.push_back(path);
    } else if (const KernelKind* kind = findKernelKind(path, FileRole::Reference)) {
      if (!op.reference.empty())
        throw InputError(fmt::format("{} has two references, {} and {}; keep one", folder.string(),
                                     op.reference.filename().string(), path.filename().string()));
      op.reference = path;
      op.referenceKind = kind;
    }
  }
  if (op.reference.empty())
    throw InputError(
        fmt::format("{} has no reference: it needs a file named reference, with the extension {}",
                    folder.string(), listExtensions(FileRole::Reference)));
  if (op.referenceKind->needsPython) {
    std::erase_if(op.kernels, [parts = op.readReference().contents](const fs::path& path) {
      return path.extension() == ".py" && parts.contains(path.string());
    });
  }
  std::ranges::sort(op.kernels);
  op.spec.variants[0].file = op.reference.string();
  return op;
}

}  // namespace ks
