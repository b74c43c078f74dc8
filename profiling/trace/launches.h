// GPU work belongs to the range that holds its launch call on the same thread, never to one that it overlaps.
#pragma once

#include "profiling/trace/trace.h"

namespace ks {

/// Turns the events' correlation ids into links, within each process.
void linkLaunches(Trace& trace);

struct Projected {
  Event event;  ///< without a lane
  int device;   ///< of its first work
};

/// As `nsys stats -r nvtx_gpu_proj_trace` has them, which leaves out graphs that were recorded whole. Only
/// the lanes that are marked are projected.
std::vector<Projected> projectRanges(const Trace& trace, const std::vector<bool>& lanes);

}  // namespace ks
