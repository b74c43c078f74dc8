// Small helpers for launchers, on the CPU and the GPU alike.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/include/kernelscope.h"

#ifdef __CUDACC__
#define KS_HOST_DEVICE __host__ __device__
#else
#define KS_HOST_DEVICE
#endif

// Compiles a function once for each SIMD level; the loader picks the best that the CPU has.
#if defined(__x86_64__) && !defined(__CUDACC__)
#define KS_SIMD_CLONES __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define KS_SIMD_CLONES
#endif

/// Returns a KsStatus from the enclosing function unless it is KS_OK.
#define KS_TRY(expression)                                                      \
  do {                                                                          \
    if (const KsStatus tried = (expression); tried.code != KS_OK) return tried; \
  } while (false)

namespace ks {

inline constexpr KsStatus kOk{KS_OK, nullptr};

/// The alignment that kernelscope.h promises for the workspace. Vector accesses to the workspace rely on it.
inline constexpr std::size_t kWorkspaceAlignment = 256;

/// Fails unless the call's workspace has at least `bytes` bytes, and is aligned.
inline KsStatus checkWorkspace(const KsCall& call, std::size_t bytes) {
  if (bytes > call.workspace_bytes) return {KS_FAILED, "the workspace is too small"};
  if (bytes > 0 && reinterpret_cast<std::uintptr_t>(call.workspace) % kWorkspaceAlignment != 0)
    return {KS_FAILED, "the workspace is not aligned to 256 bytes"};
  return kOk;
}

template <class T>
KS_HOST_DEVICE constexpr T divideUp(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

/// A bump allocator of aligned arrays in the workspace. With a null base it only counts bytes, so that
/// `workspace_size` and `launch` share one description of the layout.
class WorkspaceAllocator {
 public:
  explicit WorkspaceAllocator(void* base) : base_(static_cast<std::byte*>(base)) {}

  template <class T>
  T* take(std::size_t count) {
    static_assert(kWorkspaceAlignment % alignof(T) == 0);
    T* array = base_ == nullptr ? nullptr : reinterpret_cast<T*>(base_ + used_);
    used_ += divideUp(count * sizeof(T), kWorkspaceAlignment) * kWorkspaceAlignment;
    return array;
  }
  std::size_t used() const { return used_; }
  KsStatus fits(const KsCall& call) const { return checkWorkspace(call, used_); }

 private:
  std::byte* base_;
  std::size_t used_ = 0;
};

}  // namespace ks
