// The kernels of a `bench` run beside PyTorch and beside their own float32 times, for the terminal.
#pragma once

#include "profiling/analysis/shortfalls.h"

namespace ks::cli {

void printShortfalls(const Run& run);
/// Only those that fall short, or may.
Json shortfallsAsJson(std::span<const Rivalry> rivalries);

}  // namespace ks::cli
