// What comes before a text cloud's first point, and how its lines divide into cells.
#pragma once

#include "profiling/base/text.h"
#include "profiling/io/clouds/cloud.h"
#include "profiling/io/options.h"

namespace ks {

struct TextStart {
  Lines lines;  ///< before the first row
  char separator = ' ';
  std::size_t width = 0;             ///< zero if there is a header and no row
  std::vector<std::string> names{};  ///< one for each column, or none
  std::string_view header{};
  std::int64_t promised = 0;  ///< by a count line
};

/// Titles are noted in the cloud. Throws InputError.
TextStart findTextStart(std::string_view text, const InputOptions& options, Cloud& cloud);

/// The next line that is neither blank nor a comment.
std::optional<std::string_view> nextRow(Lines& lines, char separator);
/// Without a comment at its end.
void splitRow(std::string_view line, char separator, Cells& cells);
/// A sample of the first rows and of rows from all over the text, in order. A cell that is not a number is
/// NaN.
std::vector<double> sampleRows(Lines lines, char separator, std::size_t width);
/// Whether the cell is a missing value, as spreadsheets and data frames write one: "", "NA", "#DIV/0!".
bool isMissing(std::string_view cell);
/// A number, or a missing one.
bool isValue(std::string_view cell);
bool isCount(std::string_view text);

}  // namespace ks
