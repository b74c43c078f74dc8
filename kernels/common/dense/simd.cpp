#include "kernels/common/dense/simd.h"

#include <atomic>

namespace ks {
namespace {

int hardwareLanes() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("x86-64-v4")) return 16;
  if (__builtin_cpu_supports("x86-64-v3")) return 8;
#endif
  return 4;
}

std::atomic<int> maxLanes = 16;

}  // namespace

int simdLanes() { return std::min(hardwareLanes(), maxLanes.load(std::memory_order_relaxed)); }

void capSimdLanes(int lanes) { maxLanes = lanes; }

}  // namespace ks
