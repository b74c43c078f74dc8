#include "profiling/pictures/array_cache.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <set>

namespace ks {
namespace {

constexpr std::size_t kMaxCachedArrayBytes = 256'000'000;
constexpr std::size_t kMaxCachedArrays = 1000;
// Every save makes a run, so without this limit a day's work would always fill the cache.
constexpr std::size_t kMaxCachedRuns = 8;

struct CachedArray {
  std::filesystem::path folder, file;
  std::filesystem::file_time_type written;
  Array array;
};

}  // namespace

Array cachedArray(const Run& run, const std::string& path) {
  static std::mutex mutex;
  static std::list<CachedArray> recent;  // the newest first
  const std::filesystem::path file = run.folder / path;
  std::error_code missing;
  const auto written = std::filesystem::last_write_time(file, missing);
  if (const std::scoped_lock lock(mutex); !missing) {
    const auto found = std::ranges::find_if(
        recent, [&](const CachedArray& each) { return each.written == written && each.file == file; });
    if (found != recent.end()) {
      recent.splice(recent.begin(), recent, found);
      return found->array;
    }
  }
  Array array = run.array(path);
  const std::scoped_lock lock(mutex);
  recent.push_front({run.folder, file, written, array});
  std::set<std::filesystem::path> folders;
  for (const CachedArray& each : recent) {
    if (folders.size() < kMaxCachedRuns) folders.insert(each.folder);
  }
  recent.remove_if([&](const CachedArray& each) { return !folders.contains(each.folder); });
  std::size_t bytes = 0;
  for (const CachedArray& each : recent) bytes += each.array.bytes().size();
  for (; bytes > kMaxCachedArrayBytes || recent.size() > kMaxCachedArrays; recent.pop_back())
    bytes -= recent.back().array.bytes().size();
  return array;
}

}  // namespace ks
