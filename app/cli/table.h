#pragma once

#include <string>
#include <vector>

namespace ks::cli {

using Table = std::vector<std::vector<std::string>>;

/// Prints aligned columns to standard output, leaving out those that are blank under their heading.
void printTable(const Table& rows, int indent = 0);

}  // namespace ks::cli
