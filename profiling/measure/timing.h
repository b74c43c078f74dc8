// The modes of timing. docs/measuring.md gives the method.
#pragma once

#include "profiling/measure/sampling.h"
#include "profiling/measure/setup.h"

namespace ks {

/// A right variant, to be timed.
struct Entrant {
  Case* row;
  std::unique_ptr<Trial> trial{};  ///< stays null for a CPU call that is too slow to repeat
};

/// Times variants of one device against each other, and fills in their rows' timings, stages and notes.
void timeTogether(Setup& setup, std::span<Entrant> entrants, const Budget& budget);

}  // namespace ks
