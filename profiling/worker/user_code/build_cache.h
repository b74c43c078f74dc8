// Keeps the cache of compiled kernels from growing without end.
#pragma once

#include <cstdint>
#include <filesystem>

namespace ks {

inline constexpr std::uintmax_t kMaxBuildCacheBytes = 1'000'000'000;

/// Notes that an entry of the cache is used now.
void markBuildUsed(const std::filesystem::path& entry);

/// Deletes builds, the least recently used first, until the rest take at most `maxBytes`. It leaves those
/// that were used in the last day or that a process has loaded, and anything in the folder that is not a
/// build.
void pruneBuildCache(const std::filesystem::path& cache, std::uintmax_t maxBytes = kMaxBuildCacheBytes);

}  // namespace ks
