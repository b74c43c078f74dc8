#pragma once

#include "profiling/analysis/cliffs.h"

namespace ks::cli {

/// A table for each sweep and variant, and then a line for each cliff.
void printCliffs(std::span<const SweptTimes> sweeps);
Json cliffsAsJson(std::span<const SweptTimes> sweeps);

}  // namespace ks::cli
