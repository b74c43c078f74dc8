#pragma once

#include "profiling/model/run_folder.h"

namespace ks {

/// As Run::array, from memory if the file was read lately and has not changed. Rows that share an array thus
/// share its elements, which nobody may change. Any thread may call it.
Array cachedArray(const Run& run, const std::string& path);

}  // namespace ks
