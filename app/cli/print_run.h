#pragma once

#include "profiling/model/run_folder.h"

namespace ks::cli {

void printJson(const Run& run);
void printText(const Run& run);

}  // namespace ks::cli
