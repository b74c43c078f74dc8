#include "profiling/report/table.h"

#include <algorithm>

namespace ks {

Table Table::withLabels(const std::vector<std::string>& labels) {
  Table table;
  for (const auto& label : labels) table.columns.push_back({label});
  return table;
}

std::vector<Cell>& Table::addRow(const std::vector<std::string>& texts) {
  auto& row = rows.emplace_back();
  for (const auto& text : texts) row.push_back({text});
  return row;
}

Table Table::withoutBlankColumns() const {
  Table table = *this;
  for (auto column = std::ssize(columns) - 1; column >= 0; --column) {
    if (!std::ranges::all_of(rows, [&](const auto& row) { return row[column].text.empty(); })) continue;
    table.columns.erase(table.columns.begin() + column);
    for (auto& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

}  // namespace ks
