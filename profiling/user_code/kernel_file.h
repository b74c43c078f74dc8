// A user's kernel, as far as reading its file can tell. Nothing here compiles or loads it.
#pragma once

#include <filesystem>
#include <map>

#include "profiling/base/process.h"

namespace ks {

struct KernelFile {
  std::filesystem::path path;  ///< absolute
  std::string torchOp;         ///< from FILE:NAME, which picks one of the torch ops that it registers
  /// It, and the headers of the user's that it includes, by their paths.
  std::map<std::string, std::string> contents;
  Argv ops;                                      ///< that it offers through KS_KERNEL
  std::map<std::string, std::string> constants;  ///< what it defines inside an #ifndef, with the default
  Argv flags;                                    ///< from "// kernelscope: flags ..."
  Argv omitted;                                  ///< from "// kernelscope: omits ..."
  bool usesTorch = false;

  /// Throws InputError.
  static KernelFile read(const std::string& name);
  /// The FILE of FILE:NAME.
  static std::filesystem::path pathIn(const std::string& name);
  bool isLibrary() const { return path.extension() == ".so"; }
  bool isCuda() const { return path.extension() == ".cu"; }
  /// What `read` takes.
  std::string name() const { return path.string() + (torchOp.empty() ? "" : ":" + torchOp); }
};

/// By its name's ending.
bool isKernelFile(const std::filesystem::path& path);

/// A short kernel that is right for the op, in CUDA or C++ as the file's ending says; or for ".h", the
/// header. Throws InputError.
std::string starterFor(const std::string& op, const std::filesystem::path& file);
/// Never over a file that exists.
void writeStarter(const std::string& op, const std::filesystem::path& file);

}  // namespace ks
