// A case's result, as a file that other programs open.
#pragma once

#include "profiling/model/run_folder.h"

namespace ks {

/// ".ply" for sampled points, ".pfm" for a disparity, and blank for a case that has neither.
std::string exportEnding(const Case& row);

/// Writes the file whole or not at all. Throws InputError if its ending is not the case's, or the run lacks
/// what is needed.
void exportResult(const Run& run, const Case& row, const std::filesystem::path& file);

}  // namespace ks
