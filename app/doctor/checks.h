#pragma once

#include "app/doctor/finding.h"
#include "app/doctor/survey.h"

namespace ks::doctor {

/// One finding for each part, always in the same order. Each that is not Ok has a cause and a fix.
Findings checkMachine(const Survey& survey);

}  // namespace ks::doctor
