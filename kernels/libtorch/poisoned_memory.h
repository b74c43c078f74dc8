#pragma once

#include <cstdint>
#include <optional>

#include "kernels/include/kernelscope.h"

namespace ks {

/// While one lives, every tensor that libtorch allocates starts out filled with a byte, and is followed by a
/// guard band. Without it, `torch.empty` may get the memory in which the reference has left the right answer.
/// Only one may live at a time.
class PoisonedAllocations {
 public:
  /// `isNewCall` forgets the tensors that were allocated under earlier ones.
  PoisonedAllocations(std::uint8_t byte, bool onGpu, bool isNewCall);
  PoisonedAllocations(const PoisonedAllocations&) = delete;
  PoisonedAllocations& operator=(const PoisonedAllocations&) = delete;
  ~PoisonedAllocations();

  /// How far a write went past the end of a tensor that the call allocated, in bytes; 0 if none did. The
  /// device must be idle.
  static std::size_t overrunOf(const KsTensor& tensor);
};

}  // namespace ks
