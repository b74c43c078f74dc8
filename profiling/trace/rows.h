#pragma once

#include "profiling/trace/trace.h"

namespace ks {

/// Sorts the events from `first` on by lane, row and time, and fills in their lanes' rows. Each goes into the
/// first row that is free, which for nested ranges is their depth.
void arrangeInRows(Trace& trace, std::size_t first);

}  // namespace ks
