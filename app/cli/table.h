#pragma once

#include "profiling/report/table.h"

namespace ks::cli {

/// Prints aligned columns to standard output, leaving out those that are blank. Prints nothing without rows.
void printTable(const Table& table, int indent = 0);

}  // namespace ks::cli
