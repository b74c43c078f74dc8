#pragma once

#include "profiling/report/save.h"

namespace ks::ui {

/// Writes a report with what only the window can make: PDF, and clouds in 3D. Without OpenGL, clouds are seen
/// from above.
void printReport(const ReportOrder& order);

}  // namespace ks::ui
