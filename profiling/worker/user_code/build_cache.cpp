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
// They also read its copies of sources, which no process holds open meanwhile.
constexpr std::chrono::hours kSourceGracePeriod = std::chrono::weeks(1);
constexpr std::size_t kSha256Length = 64;

struct CacheEntry {
  fs::path path;
  bool isSourceCopy;
  fs::file_time_type used;
  std::uintmax_t bytes = 0;
};

bool isHashOfLength(std::string_view name, std::size_t length) {
  return name.size() == length && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

// Links are not followed.
std::uintmax_t bytesUnder(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  if (fs::is_regular_file(status)) {
    const std::uintmax_t size = fs::file_size(path, error);
    return error ? 0 : size;
  }
  std::uintmax_t bytes = 0;
  if (fs::is_directory(status)) {
    for (const fs::path& entry : entriesOf(path)) bytes += bytesUnder(entry);
  }
  return bytes;
}

std::optional<CacheEntry> cacheEntryAt(const fs::path& path) {
  const std::string name = path.filename().string();
  std::error_code error;
  const fs::file_status status = fs::symlink_status(path, error);
  const bool isSnapshot = fs::is_regular_file(status) && path.extension() == ".py" &&
                          isHashOfLength(path.stem().string(), kSha256Length);
  const bool isSent = fs::is_directory(status) && name.starts_with(kSentPrefix) &&
                      isHashOfLength(name.substr(kSentPrefix.size()), kCacheHashLength);
  const auto isOutput = [&](const fs::path& file) {
    return (file.filename() == "unit.d" || file.extension() == ".so") && fs::is_regular_file(file, error);
  };
  const bool isBuild = fs::is_directory(status) && isHashOfLength(name, kCacheHashLength) &&
                       std::ranges::all_of(entriesOf(path), isOutput);
  if (!isSnapshot && !isSent && !isBuild) return std::nullopt;
  return CacheEntry{path, !isBuild, fs::last_write_time(path, error), bytesUnder(path)};
}

// The names of the folders above each library that some process has loaded.
std::set<std::string> foldersOfLoadedLibraries() {
  std::set<std::string> libraries;
  for (const fs::path& process : entriesOf("/proc")) {
    std::ifstream maps(process / "maps");
    for (std::string line; std::getline(maps, line);) {
      if (const auto slash = line.find('/'); slash != std::string::npos && line.ends_with(".so"))
        libraries.insert(line.substr(slash));
    }
  }
  std::set<std::string> names;
  for (const std::string& library : libraries) {
    for (const fs::path& folder : fs::path(library).parent_path()) names.insert(folder.string());
  }
  return names;
}

}  // namespace

void markBuildUsed(const fs::path& entry) {
  std::error_code readOnly;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), readOnly);
}

void pruneBuildCache(const fs::path& cache, std::uintmax_t maxBytes) {
  std::vector<CacheEntry> entries;
  std::uintmax_t bytes = 0;
  for (const fs::path& path : entriesOf(cache)) {
    if (auto entry = cacheEntryAt(path)) bytes += entries.emplace_back(std::move(*entry)).bytes;
  }
  std::ranges::sort(entries, {},
                    [](const CacheEntry& entry) { return std::pair(!entry.isSourceCopy, entry.used); });
  std::optional<std::set<std::string>> loaded;
  for (const CacheEntry& entry : entries) {
    if (!entry.isSourceCopy && bytes <= maxBytes) return;
    // Its time is read again, since another worker may have taken it meanwhile.
    std::error_code error;
    const auto used = fs::last_write_time(entry.path, error);
    const auto gracePeriod = entry.isSourceCopy ? kSourceGracePeriod : kBuildGracePeriod;
    if (error || used > fs::file_time_type::clock::now() - gracePeriod) continue;
    if (!loaded) loaded = foldersOfLoadedLibraries();
    if (loaded->contains(entry.path.filename().string())) continue;
    fs::remove_all(entry.path, error);
    bytes -= entry.bytes;
  }
}

}  // namespace ks
