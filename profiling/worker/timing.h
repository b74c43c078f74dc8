// The modes of timing. docs/measuring.md gives the method.
#pragma once

#include "profiling/worker/sampling.h"
#include "profiling/worker/setup.h"

namespace ks {

/// A right variant, to be timed.
struct TimedVariant {
  Case* row;
  bool withTransfers = false;  ///< on a GPU, its ports' copies from and to the host become two more stages
  std::unique_ptr<BoundKernel> bound{};  ///< stays null for a CPU call that is too slow to repeat
};

/// Gives a right row a provisional time from a few calls. `callMs` is what one call has taken; a slow one is
/// not repeated.
void takeFirstTime(BoundKernel& bound, double callMs, Case& row);

/// Times variants of one device against each other, and fills in their rows' timings, stages and notes.
void timeTogether(Setup& setup, std::span<TimedVariant> timedVariants, const Budget& budget);

}  // namespace ks
