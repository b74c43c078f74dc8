// The user's files that a remote supervisor has sent, which the worker keeps in its build cache.
#pragma once

#include "kernels/core/array.h"

namespace ks {

/// Writes the files under their original paths, so that relative includes and imports still resolve. Returns
/// the prefix that those paths now have, which is blank if there are no files.
std::string unpackSentFiles(const Arrays& files);

/// The text without that prefix in any path, since the user knows the files as they are on their own machine.
std::string withPathsOnSupervisor(std::string text);

}  // namespace ks
