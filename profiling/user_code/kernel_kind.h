// The kinds of file that a user's kernel or reference can be. kernel_kind.cpp holds their table, and kinds/
// the functions that it names.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace ks {

struct KernelFile;
class KernelHost;
class UserModule;

/// The values of a kernel's compile-time constants, by name.
using Constants = std::map<std::string, std::string>;

/// What a file is used as: a variant that is checked and timed, or the reference in a user op's folder.
enum class FileRole : std::uint8_t { Kernel, Reference };

/// A file is of the first kind that has its extension and its role. Only the worker builds and loads it.
struct KernelKind {
  std::vector<std::string> extensions;
  std::vector<FileRole> roles{FileRole::Kernel, FileRole::Reference};
  /// If so, its kernels are skipped where no GPU is used. If not, each kernel states its device when loaded.
  bool gpuOnly = false;
  bool needsPython = false;

  /// Fills in what can be read from the file without running it: its contents, and its ops, constants and
  /// includes. Throws InputError. Null for a kind of which nothing is known until it is loaded.
  void (*scan)(KernelFile& file) = nullptr;
  /// Whether this machine can `build` it. A `gpuOnly` file that cannot run is then still built, to show its
  /// errors.
  bool (*hasCompiler)() = nullptr;
  /// Returns the file to load. Throws InputError or MachineError. Null for a kind that is loaded as it is.
  std::filesystem::path (*build)(const KernelFile& file, const Constants& constants,
                                 KernelHost& host) = nullptr;
  /// Throws InputError.
  std::unique_ptr<UserModule> (*load)(const KernelFile& file, const std::filesystem::path& built,
                                      const Constants& constants, KernelHost& host) = nullptr;
};

/// Null if no kind has the path's extension in that role.
const KernelKind* findKernelKind(const std::filesystem::path& path, FileRole role);
inline bool isKernelFile(const std::filesystem::path& path) {
  return findKernelKind(path, FileRole::Kernel) != nullptr;
}

/// Every extension that a file in this role may have, with its dot.
std::vector<std::string> extensionsFor(FileRole role);
/// The same for a message: ".cu, .cpp or .so".
std::string listExtensions(FileRole role);

}  // namespace ks
