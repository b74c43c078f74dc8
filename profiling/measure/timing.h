// How many samples are taken, and in which modes. docs/measuring.md gives the method.
#pragma once

#include "profiling/measure/trial.h"

namespace ks {

/// For each mode of each case.
struct Budget {
  double milliseconds;
  std::size_t leastSamples;  ///< taken even past the budget
  std::size_t mostSamples;

  static Budget quick() { return {250, 1, 5}; }
  static Budget interactive() { return {750, 1, 400}; }
  static Budget benchmark() { return {2000, 3, 400}; }
};

/// Takes samples until their median is known to 0.5%, or the budget is spent. Empty if `sample` gives
/// nothing.
std::vector<double> takeSamples(const std::function<std::optional<double>()>& sample, const Budget& budget);

/// Times a trial that has already been called once, and fills in the row's timings and note.
/// `alsoPlain` adds plain events, for comparison with a reference that could not be held.
void timeTrial(Trial& trial, const Budget& budget, bool alsoPlain, Activity& activity, Case& row);

/// Times each stage alone: on a GPU warm, since the stage before it would have left the cache so.
std::vector<Stage> timeStages(Trial& trial, const std::vector<std::string>& names, Budget budget,
                              Activity& activity);

/// Bytes read plus bytes written, in a copy that is far larger than any cache.
double copyBytesPerMs(Device& device);

}  // namespace ks
