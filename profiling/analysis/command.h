// What a run was asked for, read back from its folder.
#pragma once

#include "profiling/model/request.h"
#include "profiling/model/run_folder.h"

namespace ks {

/// The words of the command that made the run; none for imported results.
std::vector<std::string> commandOf(const Run& run);
/// The same, narrowed to one row and its reference.
std::vector<std::string> commandOf(const Run& run, const Case& row);
/// The parameters and constants that were given.
std::vector<Request::Setting> settingsOf(const Run& run);

}  // namespace ks
