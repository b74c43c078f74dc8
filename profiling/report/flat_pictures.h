#pragma once

#include "profiling/report/report.h"

namespace ks {

/// Whether the window would draw the case in 3D.
bool isCloudPicture(const Run& run, const Case& row);

/// The reference, the kernel and their difference, with no need of VTK or OpenGL. A cloud is seen from above.
/// Throws InputError if the run's arrays cannot be used.
Report::Pictures flatPicturesOf(const Run& run, const Case& row);

}  // namespace ks
