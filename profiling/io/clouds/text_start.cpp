#include "profiling/io/clouds/text_start.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "profiling/io/ambiguity.h"
#include "profiling/io/clouds/column_names.h"
#include "profiling/io/names.h"

namespace ks {
namespace {

// In order of trial: a comma comes last, because beside any other it is a decimal comma.
constexpr std::string_view kSeparators = ";\t| ,";
constexpr std::size_t kMaxTitleLines = 50;

bool isNumber(std::string_view cell) { return toNumber(cell).has_value(); }
bool isBlank(std::string_view line) {
  return line.find_first_not_of(";\t| ,\"\x1A\v\f") == std::string_view::npos;
}

// "#DIV/0!", "#NAME?" and "#N/A" in any language, and the "###" of a column that is too narrow.
bool isSpreadsheetError(std::string_view cell) {
  if (cell.size() < 3 || !cell.starts_with('#') || cell[1] == ' ') return false;
  return cell.ends_with('!') || cell.ends_with('?') || cell == "#NV" || cell.starts_with("#N/") ||
         cell.find_first_not_of('#') == std::string_view::npos;
}

// The number of comment characters that begin a line. A spreadsheet's error value before other values is not
// a comment.
std::size_t commentMarks(std::string_view line, std::string_view separators) {
  const std::size_t marks = std::min(line.find_first_not_of("#/%"), line.size());
  if (marks == 0) return 0;
  Cells cells;
  for (const char separator : separators) {
    splitCells(line, separator, cells);
    if (cells.size() >= 3 && isSpreadsheetError(cells[0]) && std::ranges::count_if(cells, isValue) >= 3)
      return 0;
  }
  return marks;
}

std::vector<std::string> namesIn(std::string_view line, char separator) {
  Cells cells;
  splitCells(line, separator, cells);
  if (separator == ' ')
    std::erase_if(cells, [](auto unit) { return unit.starts_with('(') || unit.starts_with('['); });
  return {cells.begin(), cells.end()};
}

class Finder {
 public:
  Finder(std::string_view text, const InputOptions& options, Cloud& cloud)
      : start_{Lines(text)}, options_(options), cloud_(cloud) {}

  TextStart find() {
    for (Lines lines = start_.lines; const auto line = lines.next(); start_.lines = lines) {
      if (isBlank(*line)) continue;
      const std::size_t marks = commentMarks(trim(*line), kSeparators);
      if (marks == 0 && std::ranges::any_of(kSeparators, [&](char separator) {
            return isFirstRow(*line, separator, lines);
          })) {
        if (!takeNumbersAsHeader(*line, lines)) break;
        numbersAreHeader_ = true;
      } else {
        takePreamble(marks > 0 ? trim(*line).substr(marks) : *line, marks > 0, lines.number());
      }
    }
    if (start_.width == 0 && (start_.names.empty() || !titles_.empty()))
      throw InputError("no line of it holds three numbers");
    if (start_.width > 0) settleNames();
    for (const auto& [number, title] : titles_)
      cloud_.note(fmt::format("line {} is not a point, and is left out: {}", number, excerpt(trim(title))));
    return start_;
  }

 private:
  void takePreamble(std::string_view line, bool isComment, std::int64_t number) {
    for (const char separator : kSeparators) {
      const auto names = namesIn(line, separator);
      if (names.size() < 3 || (separator == ' ' && line.find(',') != std::string_view::npos)) continue;
      if (const auto axes = axesNamed(names); !axes.empty()) {
        start_.names = names;
        start_.header = trim(line);
        headerAxes_ = axes[0];
        headerSeparator_ = separator;
        titlesBeforeHeader_ = titles_.size();
        return;
      }
    }
    if (isComment) {
      lastComment_ = line;
    } else if (const auto count = trim(line.substr(0, line.find_last_not_of(kSeparators) + 1));
               isCount(count)) {
      start_.promised = toCount(count, "the count line");
    } else {
      titles_.emplace_back(number, line);
      // One line of units may stand under a header.
      if (titles_.size() > titlesBeforeHeader_ + 1) start_.names.clear();
      if (titles_.size() > kMaxTitleLines)
        throw InputError(fmt::format("none of its first {} lines holds three numbers", number));
    }
  }

  // A title that happens to mention x, y and z does not fit the rows.
  bool headerFits(char separator) const {
    return !start_.names.empty() && start_.names.size() <= cells_.size() + (separator == ' ' ? 0 : 1);
  }

  bool isFirstRow(std::string_view line, char separator, Lines after) {
    splitRow(line, separator, cells_);
    const auto holdsValue = [&](int place) {
      return place < std::ssize(cells_) && (isNumber(cells_[place]) || isSpreadsheetError(cells_[place]));
    };
    const Axes3 axes = headerFits(separator) && !numbersAreHeader_ ? headerAxes_ : Axes3{0, 1, 2};
    // Under a header, a row with even one number is data, so that a damaged first row is not skipped as a
    // title.
    const bool underHeader =
        headerFits(separator) && separator == headerSeparator_ && std::ranges::any_of(axes, holdsValue);
    if (!underHeader && !std::ranges::all_of(axes, holdsValue) && !isLabelledRow(separator, after))
      return false;
    start_.separator = separator;
    start_.width = cells_.size();
    firstRowNumber_ = after.number();
    return true;
  }

  // Three numbers after text or a blank, as pandas' header ",0,1,2" has, or as the next line has too.
  bool isLabelledRow(char separator, Lines after) const {
    if (cells_.size() < 4 || isNumber(cells_[0]) || std::ranges::count_if(cells_, isNumber) < 3) return false;
    Cells next;
    splitRow(nextRow(after, separator).value_or(""), separator, next);
    return countsColumns() ||
           (next.size() == cells_.size() && !isNumber(next[0]) && std::ranges::count_if(next, isNumber) >= 3);
  }

  bool countsColumns() const {
    const std::size_t first = cells_[0].empty() ? 1 : 0;
    for (std::size_t i = first; i < cells_.size() - (cells_.back().empty() ? 1 : 0); ++i) {
      if (cells_[i] != std::to_string(i - first)) return false;
    }
    return true;
  }

  // pandas names the columns of an array 0, 1, 2.
  bool takeNumbersAsHeader(std::string_view line, const Lines& after) {
    if (numbersAreHeader_ || options_.header == "no" ||
        (options_.header.empty() && (!start_.names.empty() || !countsColumns())))
      return false;
    // With spaces between values, the row labels' blank name leaves no trace.
    Lines rest = after;
    Cells next;
    splitRow(nextRow(rest, start_.separator).value_or(""), start_.separator, next);
    if (next.size() == cells_.size() + 1) cells_.insert(cells_.begin(), "");
    if (options_.header.empty() && !cells_[0].empty()) {
      const auto sample = sampleRows(after, start_.separator, start_.width);
      if (sample.empty()) return false;
      if (after.rest().substr(0, 1 << 16).find('.') == std::string_view::npos &&
          std::ranges::none_of(sample, [](double value) { return value > std::floor(value); }))
        throw AmbiguousInput(fmt::format("line {} is {}, which could be a header or a point", after.number(),
                                         excerpt(trim(line))),
                             {{"a header", {"--header=yes"}}, {"a point", {"--header=no"}}});
    }
    cloud_.note(fmt::format("line {} is taken for a header: {}", after.number(), excerpt(trim(line))));
    start_.names.assign(cells_.begin(), cells_.end());
    headerSeparator_ = start_.separator;
    start_.width = 0;
    return true;
  }

  void settleNames() {
    if (!headerFits(start_.separator)) {
      start_.names.clear();
      takeOtherHeader();
    }
    checkLastTitle();
    if (start_.names.empty()) return;
    const auto filled = static_cast<std::size_t>(
        std::ranges::count_if(cells_, [](std::string_view cell) { return !cell.empty(); }));
    if (filled == start_.names.size() + 1 && hasUnnamedIndex()) start_.names.insert(start_.names.begin(), "");
    if (filled > start_.names.size()) {
      if (start_.separator == ',') {
        throw InputError(
            fmt::format("line {} has {} values under {} names. Commas cannot both part values and mark "
                        "decimals; save it with another separator",
                        firstRowNumber_, filled, start_.names.size()));
      }
      cloud_.note(fmt::format("its rows have {} values under {} names, which are taken to be the first",
                              filled, start_.names.size()));
    }
    if (!numbersAreHeader_ && std::ranges::max(headerAxes_) >= std::ssize(cells_))
      throw InputError(
          fmt::format("line {} has {} values, too few for its header", firstRowNumber_, cells_.size()));
    start_.names.resize(start_.width);
  }

  // A line with a word for each column names them, even if none is x. Prose can have that many by chance.
  void takeOtherHeader() {
    const std::string_view line = titles_.empty() ? lastComment_ : titles_.back().second;
    const auto names = namesIn(line, start_.separator);
    const bool fits = names.size() >= 3 && (names.size() == start_.width || names.size() + 1 == start_.width);
    const bool isProse = (start_.separator == ' ' || titles_.empty()) && !areGenericNames(names) &&
                         std::ranges::none_of(names, isAttributeName) && options_.xyz.empty();
    if (!fits || isProse || std::ranges::any_of(names, isNumber) || std::ranges::count(names, "") > 1) return;
    start_.names = names;
    start_.header = trim(line);
    if (!titles_.empty()) titles_.pop_back();
  }

  // R and pandas can write row labels with no name above them.
  bool hasUnnamedIndex() const {
    const auto sample = sampleRows(start_.lines, start_.separator, start_.width);
    std::vector<double> first;
    bool lastHasFractions = false;
    for (std::size_t row = 0; row < sample.size(); row += start_.width) {
      first.push_back(sample[row]);
      lastHasFractions =
          lastHasFractions || sample[row + start_.width - 1] > std::floor(sample[row + start_.width - 1]);
    }
    if (std::ranges::any_of(first, [](double value) { return value < 0 || value > std::floor(value); }))
      return false;
    const bool countsUp =
        first.size() > 1 && std::ranges::adjacent_find(first, std::greater_equal()) == first.end();
    if (countsUp || !isValue(cells_[0]) || (lastHasFractions && first.size() >= 8)) return true;
    if (start_.separator == ',' || !options_.xyz.empty() || first.size() < 2) return false;
    const auto choice = [&](const char* meaning, int shift) {
      return AmbiguousInput::Choice{meaning,
                                    {fmt::format("--xyz={},{},{}", headerAxes_[0] + shift,
                                                 headerAxes_[1] + shift, headerAxes_[2] + shift)}};
    };
    throw AmbiguousInput(
        fmt::format("its rows have {} values under {} names", start_.width, start_.names.size()),
        {choice("row labels in the first column", 1), choice("an unnamed last column", 0)});
  }

  // A first row with a fault in it must not pass for a title.
  void checkLastTitle() const {
    if (titles_.empty()) return;
    Cells cells;
    splitCells(titles_.back().second, start_.separator, cells);
    if (cells.size() == start_.width && std::ranges::count_if(cells, isNumber) >= 2)
      throw InputError(fmt::format("the line before its first point is neither a title nor a point: {}",
                                   excerpt(trim(titles_.back().second))));
  }

  TextStart start_;
  const InputOptions& options_;
  Cloud& cloud_;
  Cells cells_;  ///< of the first row
  std::int64_t firstRowNumber_ = 0;
  Axes3 headerAxes_{0, 1, 2};
  char headerSeparator_ = 0;
  bool numbersAreHeader_ = false;
  std::vector<std::pair<std::int64_t, std::string_view>> titles_;
  std::size_t titlesBeforeHeader_ = 0;
  std::string_view lastComment_;
};

}  // namespace

TextStart findTextStart(std::string_view text, const InputOptions& options, Cloud& cloud) {
  return Finder(text, options, cloud).find();
}

std::optional<std::string_view> nextRow(Lines& lines, char separator) {
  while (const auto line = lines.next()) {
    if (!isBlank(*line) && commentMarks(trim(*line), {&separator, 1}) == 0) return line;
  }
  return std::nullopt;
}

void splitRow(std::string_view line, char separator, Cells& cells) {
  std::size_t comment = line.find(" #");
  while (comment != std::string_view::npos &&
         isSpreadsheetError(
             line.substr(comment + 1, line.find_first_of(kSeparators, comment + 1) - comment - 1)))
    comment = line.find(" #", comment + 1);
  splitCells(line.substr(0, comment), separator, cells);
}

std::vector<double> sampleRows(Lines lines, char separator, std::size_t width) {
  constexpr std::size_t kFirstRows = 64;
  constexpr std::size_t kSpreadRows = 512;
  constexpr std::size_t kMaxValues = 1 << 20;
  const std::size_t step = lines.rest().size() / kSpreadRows;
  std::vector<double> values;
  Cells cells;
  for (std::size_t row = 0; values.size() < kMaxValues; ++row) {
    if (row >= kFirstRows) {
      lines = Lines(lines.rest().substr(std::min(step, lines.rest().size())));
      lines.next();
    }
    const auto line = nextRow(lines, separator);
    if (!line) break;
    splitRow(*line, separator, cells);
    if (cells.size() != width) continue;
    for (const auto cell : cells) values.push_back(toNumber(cell).value_or(NAN));
  }
  return values;
}

bool isMissing(std::string_view cell) {
  constexpr std::array<std::string_view, 7> kWords{"", "na", "n/a", "#n/a", "<na>", "null", "none"};
  return std::ranges::count(kWords, lowerCase(cell)) > 0 || isSpreadsheetError(cell) ||
         cell.starts_with("Err:");
}

bool isValue(std::string_view cell) { return isNumber(cell) || isMissing(cell); }

bool isCount(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace ks
