// Where a kernel is slower than PyTorch, or slower in 16 bits than in float32.
#pragma once

#include "profiling/model/run_folder.h"

namespace ks {

/// A kernel's time, beside one that it should not exceed.
struct Rivalry {
  const Case* row;
  const Case* rival;
  Speedup speedup;  ///< of the row over its rival

  bool fallsShort() const { return speedup.different && speedup.factor.value < 1; }
  /// Whether its median is the longer one, but the samples are too few to tell that from noise.
  bool mayFallShort() const {
    return !speedup.different && speedup.tooFewSamples && speedup.factor.value < 1;
  }
};

/// Each timed kernel, with the fastest of the reference, torch.eager and torch.compile on its problem and its
/// kind of device. Empty unless the run is a `bench` with one of the last two.
std::vector<Rivalry> againstPyTorch(const Run& run);

/// Each timed kernel on a workload that `bench` has cast to 16 bits, with its own time on the float32 one.
std::vector<Rivalry> againstFloat32(const Run& run);

}  // namespace ks
