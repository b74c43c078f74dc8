// Release 0.1.0 stored some of a run's values only inside text: the arguments in the command line, and a
// kernel's constants in its variant's name. These functions recover them once, when such a run is read.
#pragma once

#include "profiling/model/manifest.h"

namespace ks {

/// Reads run.json, or a JSON report, of any release. Throws Json::exception or InputError if it is damaged.
RunManifest manifestFromJson(const Json& json);
/// Reads one case of that run. Throws likewise, also if the run has no such op.
Case caseFromJson(const Json& json, const RunManifest& manifest);

}  // namespace ks
