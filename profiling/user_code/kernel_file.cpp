#include "profiling/user_code/kernel_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "kernels/core/error.h"
#include "profiling/base/files.h"
#include "profiling/base/version.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

void replaceAll(std::string& text, std::string_view mark, std::string_view with) {
  for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at + with.size()))
    text.replace(at, mark.size(), with);
}

}  // namespace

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

std::string starterFor(const std::string& op, const fs::path& file) {
  const std::string ending = file.extension().string();
  if (ending == ".h") return resource("kernelscope.h");
  if (ending != ".cu" && ending != ".cpp")
    throw InputError(fmt::format("{} must end in .cu or .cpp, or in .h for the header", file.string()));
  if (const char* whole = resource(op + "/starter" + ending + ".txt")) return whole;
  const char* body = resource(op + "/starter.txt");
  if (body == nullptr)
    throw InputError(
        fmt::format("{} chains other ops, and has no kernel of its own; start from one of its stages", op));
  // The frame's lines that begin with a plus are for the ops that add to their output.
  const bool adds = std::string_view(body).find("addTo(") != std::string_view::npos;
  std::istringstream frame(resource("frame" + ending + ".txt"));
  std::string text;
  for (std::string line; std::getline(frame, line);) {
    if (adds || !line.starts_with('+')) text += line.substr(line.starts_with('+') ? 1 : 0) + "\n";
  }
  replaceAll(text, "@BODY@\n", body);
  replaceAll(text, "@OP@", op);
  replaceAll(text, "@WHERE@", ending == ".cu" ? "__device__ " : "");
  return text;
}

void writeStarter(const std::string& op, const fs::path& file) {
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(file, ignored)))
    throw InputError(
        fmt::format("{} already exists, and is never overwritten; name a new file", file.string()));
  if (!fs::is_directory(fs::absolute(file, ignored).parent_path(), ignored))
    throw InputError(fmt::format("the folder of {} does not exist", file.string()));
  writeAtomically(file, starterFor(op, file));
}

}  // namespace ks
