#pragma once

#include <filesystem>
#include <vector>

namespace ks {

/// What is directly in a folder, as far as it can be read; nothing if it does not exist.
inline std::vector<std::filesystem::path> entriesOf(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end; at.increment(error))
    paths.push_back(at->path());
  return paths;
}

}  // namespace ks
