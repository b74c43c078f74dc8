#pragma once

#include <filesystem>
#include <string>

namespace ks::ui {

/// What tells a saved file from the one before.
inline std::string stampOf(const std::filesystem::path& path) {
  std::error_code gone;
  return std::to_string(std::filesystem::last_write_time(path, gone).time_since_epoch().count()) + " " +
         std::to_string(std::filesystem::file_size(path, gone));
}

}  // namespace ks::ui
