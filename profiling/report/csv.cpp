#include <charconv>

#include "profiling/report/writers.h"

namespace ks {
namespace {

std::string cellOf(std::string text) {
  double number = 0;
  const bool isNumber =
      std::from_chars(text.data(), text.data() + text.size(), number).ptr == text.data() + text.size();
  // A spreadsheet takes a leading apostrophe to mean text.
  if (const auto first = text.find_first_not_of(" \n");
      !isNumber && first != std::string::npos &&
      std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos)
    text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace

std::string toCsv(const Table& table) {
  std::string csv;
  for (const auto& column : table.columns)
    csv += cellOf(column.label) + (&column == &table.columns.back() ? "\r\n" : ",");
  for (const auto& row : table.rows) {
    for (const auto& cell : row) csv += cellOf(cell.text) + (&cell == &row.back() ? "\r\n" : ",");
  }
  return csv;
}

}  // namespace ks
