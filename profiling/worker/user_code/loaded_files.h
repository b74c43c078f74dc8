#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "profiling/worker/python/interpreter.h"

namespace ks {

/// The shared libraries and the user's Python modules that this process has loaded, which it cannot load
/// again.
class LoadedFiles {
 public:
  /// Notes those that are new since the last call, with their present time of modification.
  void update(const std::optional<Interpreter>& python);
  bool haveChanged() const;

 private:
  std::map<std::string, std::filesystem::file_time_type> modified_;
};

}  // namespace ks
