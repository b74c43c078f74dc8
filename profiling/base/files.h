// Reading, writing and hashing whole files.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "kernels/core/error.h"
#include "profiling/base/descriptor.h"

namespace ks {

/// Hears what share of some work is done. It may throw, to call the work off.
using Progress = std::function<void(double)>;

/// A file's bytes, mapped where that is possible. Throws InputError, naming the file, if it is missing,
/// unreadable or empty.
class File {
 public:
  explicit File(const std::filesystem::path& path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  std::string_view bytes() const { return bytes_; }
  /// Gives back the memory of a part of the file, between two shares of it. It can still be read.
  void release(double from, double to) const;

 private:
  std::string_view bytes_;
  std::string copy_;  ///< of what cannot be mapped, such as a pipe
};

std::string readFile(const std::filesystem::path& path);

/// `path` is for the message of the MachineError that a failed write throws.
void writeAll(const Descriptor& file, std::string_view bytes, const std::filesystem::path& path);
/// The file appears whole, or the one before it stays. Throws MachineError.
void writeAtomically(const std::filesystem::path& path, std::string_view bytes);
using ByteSink = std::function<void(std::string_view)>;
void writeAtomically(const std::filesystem::path& path, const std::function<void(const ByteSink&)>& produce);

/// In lower-case hexadecimal, as sha256sum prints it.
std::string sha256(std::string_view bytes, const Progress& progress = {});

}  // namespace ks
