// One kernel's counters, in the terms that the rules of the diagnosis use.
#pragma once

#include <functional>

#include "profiling/model/listing.h"

namespace ks {

/// Every share is a fraction, and 0 where the report lacks the counter.
class KernelEvidence {
 public:
  /// An amount for the instruction at an index.
  using Amount = std::function<double(const Instruction& instruction, std::size_t index)>;

  /// The shortest that Nsight Compute measures for any kernel.
  static constexpr double kLaunchNs = 2500;

  KernelEvidence(const KernelProfile& profile, std::size_t index);

  const KernelCounters& kernel;
  const CounterValues& values;
  std::span<const Instruction> code;
  InstructionCosts total;
  int smCount;

  /// The share of the duration in which the average SM has a warp.
  double active;
  /// Against their peaks, while the SM is active.
  double sm, issue, fp64, l1;
  /// Against their peaks, over the whole duration.
  double l2, dram, busiest;

  double sum(const Amount& amount) const;
  /// The share of the samples of stalled and issuing warps that the instruction causes.
  double delay(std::size_t index) const { return delays_[index]; }
  /// The share of all samples that have one of these reasons.
  double stalled(std::initializer_list<const char*> reasons) const;
  /// The share of the duration that is more than an empty kernel's.
  double beyondLaunch() const;

  /// A bottleneck of this kernel, at the line with the greatest sum of `weight`, and with that line's
  /// samples.
  Bottleneck atHeaviestLine(Bottleneck::Cause cause, const Amount& weight) const;
  InstructionCosts costsAt(const Bottleneck& bottleneck, const Amount& isCounted) const;
  /// At the kernel's definition.
  Bottleneck atDefinition(Bottleneck::Cause cause) const;
  /// At the `<<<` that launches it, if only one can; or else at its definition.
  Bottleneck atLaunch(Bottleneck::Cause cause) const;
  /// At its only `__shared__` array; at its launch if that gives the size; or else at its definition.
  Bottleneck atSharedMemory(Bottleneck::Cause cause) const;

 private:
  const Listing& listing_;
  std::vector<double> delays_;
};

}  // namespace ks
