// Text with one point on each line. Titles, a header and a count may come before the first point, and
// comments may be anywhere.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "profiling/io/clouds/column_names.h"
#include "profiling/io/clouds/columns.h"
#include "profiling/io/clouds/packed.h"
#include "profiling/io/clouds/readers.h"
#include "profiling/io/clouds/text_start.h"
#include "profiling/io/encoding.h"

namespace ks {
namespace {

class TextReader {
 public:
  TextReader(Source& source, const InputOptions& options, Cloud& cloud)
      : source_(source),
        options_(options),
        cloud_(cloud),
        start_(findTextStart(withoutMark(source.bytes()), options, cloud)),
        lines_(start_.lines),
        promised_(start_.promised) {}

  void read() {
    cloud_.format = "text";
    if (start_.width > 0 && !readTransposed()) readRows();
    if (rows_ < promised_) {
      throw InputError(fmt::format("it is cut short: it has {} of the {} points that its count line gives",
                                   rows_, promised_));
    }
    if (promised_ > 0 && rows_ > promised_)
      cloud_.note(fmt::format("its count line gives {} points, but all {} are read", promised_, rows_));
  }

 private:
  // Reads text with one coordinate on each line, as np.savetxt writes a 3 × N array. A data frame has a label
  // at the start of each line.
  bool readTransposed() {
    constexpr std::int64_t kMaxWidthOfThreePoints = 10;
    if (!areGenericNames(start_.names)) return false;
    std::vector<std::string_view> rows;
    for (Lines lines = lines_; std::ssize(rows) <= kMaxChannels;) {
      const auto line = nextRow(lines, start_.separator);
      if (!line) break;
      rows.push_back(*line);
    }
    splitRow(rows[0], start_.separator, cells_);
    const std::size_t first =
        (!start_.names.empty() && isRowIndexName(start_.names[0])) || !isValue(cells_[0]) ? 1 : 0;
    const std::size_t count = start_.width - first;
    if (!isChannelsFirst(std::ssize(rows), static_cast<std::int64_t>(count), options_,
                         kMaxWidthOfThreePoints) ||
        count < 3)
      return false;
    if (std::ssize(rows) > kMaxChannels)
      throw InputError(fmt::format("it has more than {} lines, so they are not channels", kMaxChannels));
    requireMemoryToRead(static_cast<double>(rows.size() * count * sizeof(double)));
    std::vector<double> values;
    while (const auto line = nextRow(lines_, start_.separator)) {
      splitRow(*line, start_.separator, cells_);
      if (cells_.size() != start_.width)
        throw InputError(fmt::format("it is cut short: line {} has {} values, not {}", lines_.number(),
                                     cells_.size(), start_.width));
      for (const auto cell : std::span(cells_).subspan(first))
        values.push_back(isMissing(cell) ? NAN : requireNumber(cell, lines_));
    }
    cloud_.note(fmt::format("its {} lines are taken for x, y and z{} of {} points", rows.size(),
                            rows.size() > 3 ? " and more" : "", count));
    addTable(source_,
             ColumnTable::of({'F', 8}, reinterpret_cast<const char*>(values.data()), count, rows.size(),
                             sizeof(double), count * sizeof(double)),
             options_, cloud_);
    rows_ = static_cast<std::int64_t>(count);
    return true;
  }

  void readRows() {
    const std::vector<double> sample = sampleRows(lines_, start_.separator, start_.width);
    ColumnTable table =
        ColumnTable::of({'F', 8}, reinterpret_cast<const char*>(sample.data()), sample.size() / start_.width,
                        start_.width, start_.width * sizeof(double), sizeof(double));
    table.names = start_.names;
    table.intensityFirst = source_.ending() == ".pts";
    if (source_.ending() == ".xyzn" && start_.width == 6 && table.names.empty())
      table.names = {"x", "y", "z", "nx", "ny", "nz"};
    choice_ = chooseColumns(table, options_, cloud_);
    if (table.names.empty() && start_.width > 3 && choice_.places[kX] == 0 && options_.xyz.empty())
      cloud_.note(fmt::format("no header names its {} columns, so the first three are taken for x, y and z",
                              start_.width));
    contents_ = {choice_.places[kRed] >= 0, choice_.places[kIntensity] >= 0, 0};
    cloud_.begin(contents_, likelyRows());
    while (const auto line = nextRow(lines_, start_.separator)) {
      source_.reached(*line);
      splitRow(*line, start_.separator, cells_);
      // Files that were joined each keep their header.
      if (trim(*line) != start_.header && (cells_.size() == start_.width || fitsAllTheSame(*line))) addRow();
    }
  }

  // Estimates the number of rows from the length of the first lines, with a margin.
  std::size_t likelyRows() const {
    const auto start = lines_.rest().substr(0, 1 << 16);
    const auto newlines = static_cast<std::size_t>(std::ranges::count(start, '\n'));
    return std::min<std::size_t>(lines_.rest().size() / (start.size() / (newlines + 1) + 6) * 3 / 2 + 1,
                                 kMaxPoints);
  }

  bool fitsAllTheSame(std::string_view line) {
    // Scans that were joined into one .pts file each keep their count line.
    if (promised_ > 0 && promised_ == rows_ && isCount(trim(line))) {
      promised_ += std::min(toCount(trim(line), "a count line"), kMaxPoints);
      return false;
    }
    if (start_.separator == '\t' && cells_.size() < 3) splitCells(line, ' ', cells_);
    while (cells_.size() > start_.width && cells_.back().empty()) cells_.pop_back();
    if (cells_.size() == start_.width) return true;
    const std::string found =
        fmt::format("line {} has {} values, not {}", lines_.number(), cells_.size(), start_.width);
    if (cells_.size() < start_.width && lines_.rest().empty()) throw InputError("it is cut short: " + found);
    // A ragged row is accepted only if the coordinates come first, and a stray separator cannot have split
    // one of them.
    if (std::ranges::max(std::span(choice_.places).first(3)) > 2 || choice_.batchIndex >= 0 ||
        cells_.size() < 3 || start_.separator == ',')
      throw InputError(found);
    if (!std::exchange(ragged_, true)) cloud_.note(found + "; the first three of such lines are read");
    return true;
  }

  void addRow() {
    Row row{};
    for (std::size_t column = 0; column < kColumns; ++column) {
      const int place = choice_.places.at(column);
      if (place < 0 || place >= std::ssize(cells_)) continue;
      const auto value = toNumber(cells_[place]);
      if (!value && column <= kZ)
        row.at(column) = isMissing(cells_[place]) ? NAN : requireNumber(cells_[place], lines_);
      if (value) row.at(column) = *value;
    }
    if (choice_.batchIndex >= 0 && clouds_.startsCloud(requireNumber(cells_[choice_.batchIndex], lines_)))
      cloud_.begin(contents_, 0);
    cloud_.add(row);
    ++rows_;
  }

  Source& source_;
  const InputOptions& options_;
  Cloud& cloud_;
  TextStart start_;
  Lines lines_;
  std::int64_t promised_;
  Cells cells_;
  ColumnChoice choice_{};
  Cloud::Contents contents_;
  BatchRuns clouds_;
  std::int64_t rows_ = 0;
  bool ragged_ = false;
};

}  // namespace

void readTextCloud(Source& source, const InputOptions& options, Cloud& cloud) {
  if (!source.bytes().starts_with("\xFF\xFE") && !source.bytes().starts_with("\xFE\xFF"))
    return TextReader(source, options, cloud).read();
  const std::string text = convertText(source.bytes(), "UTF-16", "UTF-8", 1.5);
  Source converted = source.derived(text);
  TextReader(converted, options, cloud).read();
}

}  // namespace ks
