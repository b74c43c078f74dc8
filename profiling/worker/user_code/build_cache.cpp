#include "profiling/worker/user_code/build_cache.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "profiling/base/folders.h"

namespace ks {
namespace {

namespace fs = std::filesystem;

// A run's later workers load the library that its first one built.
constexpr std::chrono::hours kBuildGracePeriod{24};
constexpr std::size_t kBuildNameLength = 24;

struct CachedBuild {
  fs::path folder;
  fs::file_time_type used;
  std::vector<fs::path> files{};
  std::uintmax_t bytes = 0;
};

std::optional<CachedBuild> cachedBuildAt(const fs::path& folder) {
  const std::string name = folder.filename().string();
  std::error_code error;
  if (name.size() != kBuildNameLength || name.find_first_not_of("0123456789abcdef") != std::string::npos ||
      !fs::is_directory(fs::symlink_status(folder, error)))
    return std::nullopt;
  CachedBuild build{folder, fs::last_write_time(folder, error), entriesOf(folder)};
  for (const fs::path& file : build.files) {
    if (file.filename() != "unit.d" && file.extension() != ".so") return std::nullopt;
    build.bytes += fs::file_size(file, error);
    if (error) return std::nullopt;
  }
  return build;
}

// The names of the folders that hold a library which some process has loaded.
std::set<std::string> foldersOfLoadedLibraries() {
  std::set<std::string> names;
  for (const fs::path& process : entriesOf("/proc")) {
    std::ifstream maps(process / "maps");
    for (std::string line; std::getline(maps, line);) {
      if (line.ends_with(".so")) names.insert(fs::path(line).parent_path().filename().string());
    }
  }
  return names;
}

}  // namespace

void markBuildUsed(const fs::path& entry) {
  std::error_code readOnly;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), readOnly);
}

void pruneBuildCache(const fs::path& cache, std::uintmax_t maxBytes) {
  std::vector<CachedBuild> builds;
  std::uintmax_t bytes = 0;
  for (const fs::path& folder : entriesOf(cache)) {
    if (auto build = cachedBuildAt(folder)) bytes += builds.emplace_back(std::move(*build)).bytes;
  }
  if (bytes <= maxBytes) return;
  std::ranges::sort(builds, {}, &CachedBuild::used);
  const std::set<std::string> loaded = foldersOfLoadedLibraries();
  for (const CachedBuild& build : builds) {
    if (bytes <= maxBytes) return;
    // Its time is read again, since another worker may have taken it meanwhile.
    std::error_code error;
    const auto used = fs::last_write_time(build.folder, error);
    if (error || used > fs::file_time_type::clock::now() - kBuildGracePeriod ||
        loaded.contains(build.folder.filename().string()))
      continue;
    for (const fs::path& file : build.files) fs::remove(file, error);
    fs::remove(build.folder, error);
    bytes -= build.bytes;
  }
}

}  // namespace ks
