#pragma once

#include <string_view>

#include "app/doctor/finding.h"

namespace ks::doctor {

/// The usual causes of a failed build or import of a PyTorch extension, each once, in the log's order. If
/// none is recognised, the first line that looks like an error is given as `unknown`.
Findings diagnoseLog(std::string_view log);

}  // namespace ks::doctor
