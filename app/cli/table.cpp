#include "app/cli/table.h"

#include <fmt/format.h>

#include <algorithm>

namespace ks::cli {
namespace {

std::size_t characters(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

// The terminal's headings are in lower case, except for abbreviations such as GPU.
std::string inLowerCase(std::string label) {
  if (label.size() > 1 && std::islower(static_cast<unsigned char>(label[1])) != 0)
    label[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(label[0])));
  return label;
}

}  // namespace

void printTable(const Table& table, int indent) {
  if (table.rows.empty()) return;
  auto [columns, rows] = table.withoutBlankColumns();
  auto& heading = *rows.emplace(rows.begin());
  for (const ColumnHeading& column : columns) heading.push_back({inLowerCase(column.label)});
  std::vector<std::string> lines(rows.size(), std::string(indent, ' '));
  for (std::size_t column = 0; column < columns.size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, characters(row[column].text));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::string& text = rows[i][column].text;
      lines[i].append(text).append(width + 2 - characters(text), ' ');
    }
  }
  for (const auto& line : lines) fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
}

void printWrapped(std::string_view label, std::string_view text, std::size_t indent) {
  constexpr std::size_t kWidth = 100;
  for (const std::size_t room = kWidth - indent - 7; !text.empty(); label = "") {
    std::size_t end = text.size() <= room ? text.size() : text.rfind(' ', room);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    fmt::print("{:{}}{:7}{}\n", "", indent, label, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

}  // namespace ks::cli
