// What can be learned about a user's kernel by reading its file. Nothing here compiles or loads it.
#pragma once

#include <filesystem>
#include <map>

#include <algorithm>
#include "profiling/base/process.h"
#include "profiling/user_code/kernel_kind.h"

namespace ks {

struct KernelFile {
  std::filesystem::path path;  ///< absolute
  const KernelKind* kind = nullptr;
  std::string function;  ///< the NAME of FILE:NAME, which selects a torch op or a Python function
  /// The bytes of the file and of the user's headers that it includes, by path.
  std::map<std::string, std::string> contents;
  std::vector<std::string> ops;      ///< that it implements through KS_KERNEL
  Constants constants;               ///< macros inside an #ifndef, or Python's module-level constants
  Argv flags;                        ///< from "// kernelscope: flags ..."
  std::vector<std::string> omitted;  ///< the outputs in "// kernelscope: omits ..."
  bool usesTorch = false;
  std::vector<std::string> definitions;  ///< the names that a Python file defines at module level

  /// Reads a kernel that is named as FILE or FILE:NAME. Throws InputError.
  static KernelFile read(const std::string& name);
  /// Reads a file whose kind is known, by its absolute path. Throws InputError.
  static KernelFile read(const std::filesystem::path& path, const KernelKind& kind);
  /// The FILE of FILE:NAME.
  static std::filesystem::path pathIn(const std::string& name);
  /// FILE or FILE:NAME, as `read` takes it.
  std::string name() const { return path.string() + (function.empty() ? "" : ":" + function); }
  bool defines(const std::string& wanted) const { return std::ranges::count(definitions, wanted) > 0; }
  /// Does nothing if the op is already among `ops`.
  void addOp(const std::string& op);
};

}  // namespace ks
