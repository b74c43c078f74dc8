#pragma once

#include "profiling/doctor/finding.h"
#include "profiling/doctor/survey.h"

namespace ks::doctor {

/// One finding for each part, always in the same order. Each that is not Ok has a cause and a fix.
Findings judge(const Survey& survey);

}  // namespace ks::doctor
