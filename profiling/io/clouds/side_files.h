#pragma once

#include <filesystem>

namespace ks {

/// Whether a file that was found in a folder has a cloud's ending but plainly holds something else: camera
/// matrices or poses (3 × 3, 3 × 4, 4 × 4, or a stack of those), or text without a row of three numbers. It
/// is false for a file that cannot be read, so that the file's reader reports why.
bool holdsNoPoints(const std::filesystem::path& path);

}  // namespace ks
