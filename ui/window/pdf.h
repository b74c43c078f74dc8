#pragma once

#include "profiling/report/report.h"

namespace ks::ui {

/// On A4, with charts as vectors. A table is split only if it is longer than a page, and then between rows
/// and under its heading again.
std::string toPdf(const Report& report);

}  // namespace ks::ui
