#include "kernels/core/memory.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>

#include "kernels/core/error.h"

namespace ks {
namespace {

constexpr std::int64_t kKibibyte = 1024;

// The number after `key` in a file of the kernel's. A blank key reads a file that holds one number.
std::optional<std::int64_t> numberIn(const std::filesystem::path& path, std::string_view key = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::int64_t number = 0;
    if (line.starts_with(key) && std::istringstream(line.substr(key.size())) >> number) return number;
  }
  return std::nullopt;
}

// Containers and Slurm jobs are limited by a control group, or by one of its ancestors. Cached files count as
// used there, though they give way.
std::int64_t leftByControlGroups() {
  std::int64_t left = INT64_MAX;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    const std::filesystem::path root = unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (std::filesystem::path group = line.substr(line.find('/') + 1);; group = group.parent_path()) {
      if (const auto limit = numberIn(root / group / (unified ? "memory.max" : "memory.limit_in_bytes")))
        left = std::min(
            left,
            *limit - numberIn(root / group / "memory.stat", unified ? "anon " : "total_rss ").value_or(0));
      if (group.empty()) break;
    }
  }
  return left;
}

}  // namespace

std::int64_t availableMemoryBytes() {
  std::int64_t left = leftByControlGroups();
  if (const auto free = numberIn("/proc/meminfo", "MemAvailable:")) left = std::min(left, *free * kKibibyte);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
    left = std::min(left, static_cast<std::int64_t>(limit.rlim_cur) -
                              (numberIn("/proc/self/status", "VmSize:").value_or(0) * kKibibyte));
  return std::max<std::int64_t>(left, 0);
}

MemoryCap::MemoryCap(bool applies) {
  getrlimit(RLIMIT_DATA, &before_);
  if (!applies) return;
  const auto used = numberIn("/proc/self/status", "VmData:").value_or(0) * kKibibyte;
  const rlimit capped{std::min<rlim_t>(before_.rlim_cur, used + availableMemoryBytes()), before_.rlim_max};
  setrlimit(RLIMIT_DATA, &capped);
}

MemoryCap::~MemoryCap() { setrlimit(RLIMIT_DATA, &before_); }

void requireMemory(double bytes, std::string_view what) {
  const auto available = static_cast<double>(availableMemoryBytes());
  if (bytes > available)
    throw InputError(fmt::format("{} needs about {:.1f} GB of memory, and {:.1f} GB is available", what,
                                 bytes / 1e9, available / 1e9));
}

}  // namespace ks
