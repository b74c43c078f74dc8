#pragma once

#include "profiling/model/protocol.h"

namespace ks {

/// Starts another worker under ncu, lends it the stream, and waits for it to end. The answer, a Recording,
/// has the report and what it holds, or else a `problem`.
Message profileAnotherWorker(int in, int out, int launches);

/// Gives the files of a listing the paths that the user knows, and adds the text of those that it lacks.
void resolveSources(Listing& listing);

}  // namespace ks
