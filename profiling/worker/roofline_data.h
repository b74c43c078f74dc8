// What the roofline needs to know of a case.
#pragma once

#include "profiling/worker/setup.h"

namespace ks {

/// Float32 multiply-adds in registers, on every thread that the kernels use.
double measureCpuOperationsPerMs();

/// Does nothing for an op that does not count its operations. A CPU's peak rates take a moment to measure,
/// which a `quick` run does not spend.
void noteRooflineData(Setup& setup, Case& row, bool quick);

}  // namespace ks
