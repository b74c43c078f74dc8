#pragma once

#include <filesystem>

#include "kernels/core/error.h"
#include "profiling/base/descriptor.h"

namespace ks {

/// A new folder that only its owner can read, removed with all that is in it.
struct ScratchFolder {
  /// `advice` ends the MachineError if it cannot be made.
  explicit ScratchFolder(const std::filesystem::path& parent,
                         const char* advice = "TMPDIR names another folder") {
    std::error_code ignored;
    std::filesystem::create_directories(parent, ignored);
    std::string name = (parent / "kernelscope-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr)
      throw MachineError("cannot write in " + parent.string() + ": " + lastSystemError() + "; " + advice);
    path = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path;
};

}  // namespace ks
