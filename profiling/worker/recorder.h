#pragma once

#include "profiling/base/process.h"
#include "profiling/model/protocol.h"

namespace ks {

/// Starts another worker under a profiler's command, lends it the stream, and waits for it to end. Returns
/// what the two printed. Throws MachineError if the supervisor has gone meanwhile.
std::string runAnotherWorker(Argv tool, const std::vector<std::string>& environment, int in, int out,
                             const std::filesystem::path& scratch);
Array bytesOfFile(const std::filesystem::path& path);

/// Runs another worker under nsys. So the machine that has
/// the GPU finds its own nsys, here or behind a remote command. The answer, a Recording, has nsys's files and
/// any `problem`. Throws MachineError if there is no nsys.
Message recordAnotherWorker(int in, int out);

}  // namespace ks
