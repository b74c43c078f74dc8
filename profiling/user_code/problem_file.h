// An op in one Python file, in KernelBench's convention. docs/python.md has the format.
#pragma once

#include "kernels/core/spec.h"
#include "profiling/user_code/kernel_file.h"

namespace ks {

struct ProblemFile {
  KernelFile file;
  std::string name;  ///< of its op

  /// Throws InputError.
  static ProblemFile read(const std::filesystem::path& path);
  /// Whether the file is a problem and not a solution, which may repeat its problem's definitions.
  static bool isAt(const std::filesystem::path& path);
  /// As much of the spec as the text shows. The worker learns the ports by running it.
  OpSpec outline() const;
};

}  // namespace ks
