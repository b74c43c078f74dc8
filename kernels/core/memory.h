// How much host memory there is, so that a job that cannot fit is refused before it starts.
#pragma once

#include <sys/resource.h>

#include <cstdint>
#include <string_view>

namespace ks {

/// What this process could still allocate: the least of the free memory and what the limits of its control
/// group and its address space leave.
std::int64_t availableMemoryBytes();

/// Throws InputError, with the amount needed, unless so many bytes are available. `what` is the sentence's
/// subject, such as "the array 'points'".
void requireMemory(double bytes, std::string_view what);

/// While it lives, an allocation past the available memory fails, where Linux would grant it and later kill a
/// process.
class MemoryCap {
 public:
  explicit MemoryCap(bool applies);
  ~MemoryCap();
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;

 private:
  rlimit before_{};
};

}  // namespace ks
