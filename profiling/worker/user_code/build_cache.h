// Keeps the cache of compiled kernels from growing without end.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace ks {

inline constexpr std::uintmax_t kMaxBuildCacheBytes = 1'000'000'000;

/// The folder of a remote supervisor's files is named by this prefix and the start of their hash.
inline constexpr std::string_view kSentPrefix = "sent-";
inline constexpr std::size_t kCacheHashLength = 24;

/// Notes that an entry of the cache is used now.
void markBuildUsed(const std::filesystem::path& entry);

/// Deletes the copies of sources, which cost nothing to make again: sent files and snapshots of Python files.
/// Then it deletes builds, the least recently used first, until the rest of the cache takes at most
/// `maxBytes`. It leaves a copy that was used in the last week, a build that was used in the last day,
/// whatever a process has loaded, and anything else in the folder.
void pruneBuildCache(const std::filesystem::path& cache, std::uintmax_t maxBytes = kMaxBuildCacheBytes);

}  // namespace ks
