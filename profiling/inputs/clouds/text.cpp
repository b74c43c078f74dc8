// A point a line. Titles, a header and a count may come before the first point, and comments anywhere.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "profiling/inputs/clouds/fields.h"
#include "profiling/inputs/clouds/readers.h"
#include "profiling/inputs/clouds/text_header.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

// In order of trial: a comma comes last, because beside any other it is a decimal comma.
constexpr std::string_view kSeparators = ";\t| ,";
constexpr int kMostTitleLines = 50;

// Numbers are ASCII, so of UTF-16 only the low bytes matter.
std::string narrow(std::string_view bytes, bool bigEndian) {
  if (bytes.size() % 2 != 0) throw InputError("it is cut short, within a character of UTF-16");
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t i = 0; i < bytes.size(); i += 2) {
    const char high = bytes[bigEndian ? i : i + 1];
    const char low = bytes[bigEndian ? i + 1 : i];
    if (i > 0 || high == 0) text.push_back(high == 0 ? low : '?');
  }
  return text;
}

// How spreadsheets and data frames write a value that is missing.
bool isMissing(std::string_view cell) {
  constexpr std::array<std::string_view, 6> kWords{"", "na", "n/a", "#n/a", "null", "none"};
  return std::ranges::count(kWords, lowerCase(cell)) > 0;
}

bool isCount(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

class TextReader {
 public:
  TextReader(Source& source, Cloud& cloud)
      : source_(source), cloud_(cloud), lines_(withoutMark(source.bytes())) {}

  void read() {
    cloud_.format = "text";
    while (const auto line = lines_.next()) {
      source_.reached(*line);
      const auto text = trim(*line);
      if (text.find_first_not_of(";\t| ,\"\x1A") == std::string_view::npos) continue;
      const auto marks = text.starts_with("#N/A") ? 0 : std::min(text.find_first_not_of("#/%"), text.size());
      if (width_ > 0) {
        if (marks == 0) readRow(*line);
      } else if (marks > 0 || !beginData(*line)) {
        notePreamble(marks > 0 ? text.substr(marks) : *line, marks > 0);
      }
    }
    if (width_ == 0 && (!named_ || titles_ > 0)) throw InputError("no line of it holds three numbers");
    if (rows_ < promised_) {
      throw InputError(fmt::format("it is cut short: it has {} of the {} points that its count line gives",
                                   rows_, promised_));
    }
    if (promised_ > 0 && rows_ > promised_)
      cloud_.note(fmt::format("its count line gives {} points, but all {} are read", promised_, rows_));
  }

 private:
  void notePreamble(std::string_view line, bool isComment) {
    for (const char separator : kSeparators) {
      splitCells(line, separator, cells_);
      if (separator == ' ')
        std::erase_if(cells_, [](auto name) { return name.starts_with('(') || name.starts_with('['); });
      if (cells_.size() < 3 || (separator == ' ' && line.find(',') != std::string_view::npos)) continue;
      if (const auto places = findPlaces(cells_)) {
        named_ = Named{*places, cells_.size(), separator, trim(line), namesDegrees(cells_[(*places)[kY]])};
        return;
      }
    }
    if (isComment) return;
    if (const auto count = trim(line.substr(0, line.find_last_not_of(kSeparators) + 1)); isCount(count)) {
      promised_ = toCount(count, "the count line");
      return;
    }
    cloud_.note(
        fmt::format("line {} is not a point, and is left out: {}", lines_.number(), excerpt(trim(line))));
    lastTitle_ = line;
    // One line of units may stand under a header.
    if (named_ && ++named_->titlesSince > 1) named_.reset();
    if (++titles_ > kMostTitleLines)
      throw InputError(fmt::format("none of its first {} lines holds three numbers", lines_.number()));
  }

  bool beginData(std::string_view line) {
    return std::ranges::any_of(kSeparators, [&](char separator) {
      splitCells(line, separator, cells_);
      const auto isNumber = [&](int place) { return place < std::ssize(cells_) && toNumber(cells_[place]); };
      // A title that happens to mention x, y and z does not fit the rows.
      const bool named = named_ && named_->width <= cells_.size() + (separator == ' ' ? 0 : 1);
      places_ = named ? named_->places : usualColumns(cells_.size(), source_.ending() == ".pts");
      const auto axes = std::span(places_).first(3);
      // Under a header, one number makes a row data, so that a fault in the first row is no title.
      const bool underHeader = named && separator == named_->separator && std::ranges::any_of(axes, isNumber);
      if (!underHeader && !std::ranges::all_of(axes, isNumber)) return false;
      separator_ = separator;
      width_ = cells_.size();
      if (named) checkHeader(*named_);
      checkLastTitle();
      if (!named && width_ > 3)
        cloud_.note(fmt::format("no header names its {} columns, so the first three are taken for x, y and z",
                                width_));
      const bool colour =
          std::ranges::min(std::span(places_).subspan(kRed, 3)) >= 0 && source_.ending() != ".xyzn";
      cloud_.begin({colour, places_[kIntensity] >= 0, 0}, likelyRows());
      addRow();
      return true;
    });
  }

  struct Named {
    Places places;
    std::size_t width;
    char separator;
    std::string_view line;
    bool inDegrees;
    int titlesSince = 0;
  };

  void checkHeader(const Named& header) {
    if (header.inDegrees) cloud_.note(kDegreesNote);
    const auto filled = std::ranges::count_if(cells_, [](std::string_view cell) { return !cell.empty(); });
    if (std::cmp_less_equal(filled, header.width)) return;
    if (separator_ == ',') {
      throw InputError(
          fmt::format("line {} has {} values under {} names. Commas cannot both part values and mark "
                      "decimals; save it with another separator",
                      lines_.number(), filled, header.width));
    }
    cloud_.note(fmt::format("its rows have {} values under {} names, which are taken to be the first", filled,
                            header.width));
  }

  // A first row with a fault in it must not pass for a title.
  void checkLastTitle() const {
    Cells cells;
    splitCells(lastTitle_, separator_, cells);
    const auto numbers =
        std::ranges::count_if(cells, [](std::string_view cell) { return toNumber(cell).has_value(); });
    if (cells.size() == width_ && numbers >= 2)
      throw InputError(fmt::format("the line before its first point is neither a title nor a point: {}",
                                   excerpt(trim(lastTitle_))));
  }

  // From the length of its first lines, with some to spare.
  std::size_t likelyRows() const {
    const auto start = lines_.rest().substr(0, 1 << 16);
    const auto newlines = static_cast<std::size_t>(std::ranges::count(start, '\n'));
    return std::min<std::size_t>(lines_.rest().size() / (start.size() / (newlines + 1) + 6) * 3 / 2 + 1,
                                 kMostPoints);
  }

  void readRow(std::string_view line) {
    splitCells(line.substr(0, line.find(" #")), separator_, cells_);
    if (cells_.size() != width_ && !fitsAllTheSame(line)) return;
    if (named_ && trim(line) == named_->line) return;  // files that were joined each keep their header
    addRow();
  }

  bool fitsAllTheSame(std::string_view line) {
    // Scans that were joined into one .pts file each keep their count line.
    if (promised_ > 0 && promised_ == rows_ && isCount(trim(line))) {
      promised_ += std::min(toCount(trim(line), "a count line"), kMostPoints);
      return false;
    }
    if (separator_ == '\t' && cells_.size() < 3) splitCells(line, ' ', cells_);
    while (cells_.size() > width_ && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() == width_) return true;
    const std::string found =
        fmt::format("line {} has {} values, not {}", lines_.number(), cells_.size(), width_);
    if (cells_.size() < width_ && lines_.rest().empty()) throw InputError("it is cut short: " + found);
    // Only if the coordinates come first, and a stray separator cannot have split one.
    if (std::ranges::max(std::span(places_).first(3)) > 2 || cells_.size() < 3 || separator_ == ',')
      throw InputError(found);
    if (!std::exchange(ragged_, true)) cloud_.note(found + "; the first three of such lines are read");
    return true;
  }

  void addRow() {
    Row row{};
    for (std::size_t column = 0; column < kColumns; ++column) {
      const int place = places_.at(column);
      if (place >= std::ssize(cells_) && column <= kZ) {
        throw InputError(
            fmt::format("line {} has {} values, too few for its header", lines_.number(), cells_.size()));
      }
      if (place < 0 || place >= std::ssize(cells_)) continue;
      const auto value = toNumber(cells_[place]);
      if (!value && column <= kZ)
        row.at(column) = isMissing(cells_[place]) ? NAN : requireNumber(cells_[place], lines_);
      if (value) row.at(column) = *value;
    }
    cloud_.add(row);
    ++rows_;
  }

  Source& source_;
  Cloud& cloud_;
  Lines lines_;
  Cells cells_;
  std::optional<Named> named_;
  std::string_view lastTitle_;
  Places places_{};
  char separator_ = ' ';
  std::size_t width_ = 0;  ///< zero until the first point
  std::int64_t rows_ = 0;
  std::int64_t promised_ = 0;
  int titles_ = 0;
  bool ragged_ = false;
};

}  // namespace

void readTextCloud(Source& source, Cloud& cloud) {
  const std::string_view bytes = source.bytes();
  const bool littleEndian =
      bytes.starts_with("\xFF\xFE") || (bytes.size() > 3 && bytes[1] == 0 && bytes[3] == 0);
  const bool bigEndian =
      bytes.starts_with("\xFE\xFF") || (bytes.size() > 3 && bytes[0] == 0 && bytes[2] == 0);
  if (!littleEndian && !bigEndian) {
    TextReader(source, cloud).read();
    return;
  }
  const std::string text = narrow(bytes, bigEndian);
  Source narrowed = source.derived(text);
  TextReader(narrowed, cloud).read();
}

}  // namespace ks
