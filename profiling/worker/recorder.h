#pragma once

#include "profiling/model/protocol.h"

namespace ks {

/// Starts another worker under nsys, lends it the stream, and waits for it to end. So the machine that has
/// the GPU finds its own nsys, here or behind a remote command. The answer, a Recording, has nsys's files and
/// any `problem`. Throws MachineError if there is no nsys.
Message recordAnotherWorker(int in, int out);

}  // namespace ks
