// The searches for faults that leave a kernel's first answers right. Each notes its outcome in the row, and
// makes the row wrong if it finds one.
#pragma once

#include "profiling/worker/setup.h"

namespace ks {

/// Notes what `check` looked for. On a GPU, it tells an output that is not written from a launch that failed.
void noteChecks(const OpSpec& spec, BoundKernel& bound, Case& row);

/// New data at the same addresses, and the same data at new ones.
void auditCaching(Setup& setup, BoundKernel& bound, Case& row);
/// Whether all of the work waits for, and is waited for by, the stream that the launcher was given.
void auditStream(Setup& setup, BoundKernel& bound, Case& row);

/// One more call as the timer makes it, and one more replay, over poisoned outputs. Returns the last outputs,
/// if they are of the setup's own problem.
Outputs auditTimedCalls(Setup& setup, BoundKernel& bound, Case& row);
/// Adds the memory-bound time, and fails a kernel that is faster than its memory allows.
void auditSpeed(Setup& setup, Case& row);
/// The CUPTI pass, and the peak memory.
void inspectCall(BoundKernel& bound, Case& row);

}  // namespace ks
