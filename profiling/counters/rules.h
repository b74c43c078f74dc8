// The rules that find a kernel's flaws. docs/counters.md lists them.
#pragma once

#include "profiling/counters/kernel_evidence.h"

namespace ks {

struct Flaw {
  Bottleneck bottleneck;
  /// The share of the kernel's duration in which the flaw occupies a unit or delays the warps.
  double cost = 0;
  /// The most that can be saved before another unit reaches its peak, likewise.
  double headroom = 1;
};

/// The share of a kernel's duration that can go before a unit at this utilisation reaches its practical peak.
double headroomAt(double utilisation);

/// With their costs, however small.
std::vector<Flaw> measuredFlaws(const KernelEvidence& evidence);
/// From the launch's shape and the SASS alone, the most telling first.
std::vector<Bottleneck> suspectedFlaws(const KernelEvidence& evidence);

}  // namespace ks
