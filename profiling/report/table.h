// The one model of a table. The terminal, the window and each format of report only lay it out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace ks {

enum class Tone : std::uint8_t { Plain, Good, Bad, Muted };

/// Its text is plain; whoever lays it out escapes it.
struct Cell {
  std::string text;
  Tone tone = Tone::Plain;
  std::optional<double> number{};  ///< what a numeric column is sorted by
  std::string whole{};             ///< what the text is short for, to show on hover

  static Cell shortened(const std::string& text, const std::string& whole) {
    return {text, Tone::Plain, {}, text == whole ? "" : whole};
  }
  const std::string& inFull() const { return whole.empty() ? text : whole; }
};

struct ColumnHeading {
  std::string label;
  std::string description{};
};

struct Table {
  std::vector<ColumnHeading> columns;  ///< none for a table without a heading
  std::vector<std::vector<Cell>> rows{};

  static Table withLabels(const std::vector<std::string>& labels);
  /// Adds a row of plain cells.
  std::vector<Cell>& addRow(const std::vector<std::string>& texts);
  /// Drops the columns that are blank in every row.
  Table withoutBlankColumns() const;
};

}  // namespace ks
