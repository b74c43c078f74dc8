#include "app/cli/table.h"

#include <fmt/format.h>

#include <algorithm>

namespace ks::cli {
namespace {

std::size_t characters(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

}  // namespace

void printTable(const Table& rows, int indent) {
  std::vector<std::string> lines(rows.size(), std::string(indent, ' '));
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    if (std::all_of(rows.begin() + 1, rows.end(), [&](const auto& row) { return row[column].empty(); }))
      continue;
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, characters(row[column]));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      lines[i].append(rows[i][column]).append(width + 2 - characters(rows[i][column]), ' ');
    }
  }
  for (const auto& line : lines) fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
}

}  // namespace ks::cli
