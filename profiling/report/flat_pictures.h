#pragma once

#include "profiling/report/report.h"

namespace ks {

/// The case's pictures as its kind draws them without VTK or OpenGL, encoded as PNG.
/// Throws InputError if the run's arrays cannot be used.
Report::Pictures flatPicturesOf(const Run& run, const Case& row);

}  // namespace ks
