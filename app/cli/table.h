#pragma once

#include "profiling/report/table.h"

namespace ks::cli {

/// Prints aligned columns to standard output, leaving out those that are blank. Prints nothing without rows.
void printTable(const Table& table, int indent = 0);
/// Wraps the text at 100 columns, beside a label of at most 7 characters.
void printWrapped(std::string_view label, std::string_view text, std::size_t indent);

}  // namespace ks::cli
