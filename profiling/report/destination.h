#pragma once

#include <filesystem>

namespace ks {

/// For anything that is written from a run, a file of results, a trace or an input. Throws InputError if the
/// file's folder is missing, or if it would replace the source, a run's own file, or what that run read.
void requireExportable(const std::filesystem::path& file, const std::filesystem::path& source);

}  // namespace ks
