// A point a line. Titles, a header and a count may come before the first point, and comments anywhere.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "kernels/api/error.h"
#include "profiling/inputs/cloud.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

using Fields = std::vector<std::string_view>;
using Columns = std::array<std::size_t, 3>;

// In order of trial: a comma comes last, because beside any other it is a decimal comma.
constexpr std::string_view kSeparators = ";\t| ,";

// Numbers are ASCII, so of UTF-16 only the low bytes matter.
std::string narrow(std::string_view bytes, bool bigEndian) {
  std::string text;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    text.push_back(bytes[bigEndian ? i : i + 1] == 0 ? bytes[bigEndian ? i + 1 : i] : '?');
  }
  return text;
}

std::string_view unquoted(std::string_view field) {
  field = trim(field);
  const bool quoted =
      field.size() >= 2 && (field.front() == '"' || field.front() == '\'') && field.back() == field.front();
  return quoted ? trim(field.substr(1, field.size() - 2)) : field;
}

Fields split(std::string_view line, char separator) {
  Fields fields;
  if (separator == ' ') {
    fields = splitWords(line);
  } else {
    bool inQuotes = false;
    std::size_t start = 0;
    for (std::size_t i = 0; i <= line.size(); ++i) {
      if (i < line.size() && line[i] == '"') inQuotes = !inQuotes;
      if (i < line.size() && (inQuotes || line[i] != separator)) continue;
      fields.push_back(line.substr(start, i - start));
      start = i + 1;
    }
  }
  std::ranges::transform(fields, fields.begin(), unquoted);
  return fields;
}

std::optional<double> toCoordinate(std::string_view field) {
  if (const auto value = toNumber(field)) return value;
  const auto comma = field.find(',');
  if (comma == std::string_view::npos || comma + 1 == field.size()) return std::nullopt;
  return toNumber(std::string(field).replace(comma, 1, "."));
}

// "X", "x [m]", "Easting" and "Points:0" all name the first axis.
std::optional<Columns> findColumns(const Fields& names) {
  constexpr std::array<std::array<std::string_view, 4>, 3> kNames{{{"x", "easting", "east", "points:0"},
                                                                   {"y", "northing", "north", "points:1"},
                                                                   {"z", "elevation", "height", "points:2"}}};
  Columns columns{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    auto found = names.end();
    for (const auto wanted : kNames[axis]) {
      if (found != names.end()) break;
      found = std::ranges::find_if(
          names, [&](auto name) { return lowerCase(name.substr(0, name.find_first_of(" ([_"))) == wanted; });
    }
    if (found == names.end()) return std::nullopt;
    columns[axis] = found - names.begin();
  }
  return columns;
}

class TextReader {
 public:
  explicit TextReader(std::string_view text) : lines_(text) {}

  Cloud read() {
    while (const auto line = lines_.next()) {
      const auto text = trim(*line);
      if (text.find_first_not_of(kSeparators) == std::string_view::npos) continue;
      const auto marks = std::min(text.find_first_not_of("#/%"), text.size());
      if (!cloud_.points.empty()) {
        if (marks == 0) addPoint(split(*line, separator_));
      } else if (marks > 0 || !beginData(*line)) {
        notePreamble(marks > 0 ? text.substr(marks) : *line, marks > 0);
      }
    }
    if (cloud_.points.empty() && (!named_ || !cloud_.notes.empty()))
      throw InputError("no line of it holds three numbers");
    if (cloud_.points.size() < promised_) {
      throw InputError(fmt::format("it is cut short: it has {} of the {} points that its count line gives",
                                   cloud_.points.size(), promised_));
    }
    return std::move(cloud_);
  }

 private:
  void notePreamble(std::string_view line, bool isComment) {
    for (const char separator : kSeparators) {
      auto names = split(line, separator);
      if (separator == ' ')
        std::erase_if(names, [](auto name) { return name.starts_with('(') || name.starts_with('['); });
      if (names.size() < 3 || (separator == ' ' && line.find(',') != std::string_view::npos)) continue;
      if (const auto columns = findColumns(names)) {
        named_ = columns;
        namedWidth_ = names.size();
        namedSeparator_ = separator;
        return;
      }
    }
    if (isComment) return;
    if (trim(line).find_first_not_of("0123456789") == std::string_view::npos) {
      promised_ = toCount(trim(line), "the count line");
    } else {
      cloud_.notes.push_back(
          fmt::format("line {} is not a point, and is left out: {}", lines_.number(), excerpt(trim(line))));
      if (cloud_.notes.size() > kMostTitleLines)
        throw InputError(fmt::format("none of its first {} lines holds three numbers", lines_.number()));
    }
  }

  bool beginData(std::string_view line) {
    return std::ranges::any_of(kSeparators, [&](char separator) {
      const Fields fields = split(line, separator);
      const auto isNumber = [&](std::size_t column) {
        return column < fields.size() && toCoordinate(fields[column]);
      };
      // A title that happens to mention x, y and z does not fit the rows.
      const bool named = named_ && namedWidth_ <= fields.size();
      const Columns columns = named ? named_.value_or(Columns{}) : Columns{0, 1, 2};
      // Under a header, one number makes a row data, so that a fault in the first row is no title.
      const bool underHeader =
          named && separator == namedSeparator_ && std::ranges::any_of(columns, isNumber);
      if (!underHeader && !std::ranges::all_of(columns, isNumber)) return false;
      separator_ = separator;
      columns_ = columns;
      width_ = fields.size();
      addPoint(fields);
      return true;
    });
  }

  void addPoint(const Fields& fields) {
    // Scans that were joined into one .pts file each keep their count line.
    if (fields.size() == 1 && promised_ == cloud_.points.size()) {
      promised_ += toCount(fields[0], fmt::format("line {}", lines_.number()));
      return;
    }
    if (fields.size() < width_ && lines_.rest().empty()) {
      throw InputError(fmt::format("it is cut short: line {} has {} of {} values", lines_.number(),
                                   fields.size(), width_));
    }
    Vector3& point = cloud_.points.emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (columns_[axis] >= fields.size()) {
        throw InputError(
            fmt::format("line {} has {} values, not {}", lines_.number(), fields.size(), width_));
      }
      const auto field = fields[columns_[axis]];
      const auto value = field.empty() ? std::numeric_limits<double>::quiet_NaN() : toCoordinate(field);
      if (!value)
        throw InputError(fmt::format("line {}: {} is not a number", lines_.number(), excerpt(field)));
      point[axis] = *value;
    }
  }

  static constexpr std::size_t kMostTitleLines = 50;

  Lines lines_;
  Cloud cloud_{"text", {}, {}};
  std::optional<Columns> named_;
  std::size_t namedWidth_ = 0;
  char namedSeparator_ = ' ';
  Columns columns_{};
  char separator_ = ' ';
  std::size_t width_ = 0;
  std::size_t promised_ = 0;
};

}  // namespace

Cloud readTextCloud(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    const std::string text = narrow(bytes, bytes[0] == '\xFE');
    return TextReader(text).read();
  }
  return TextReader(bytes.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0)).read();
}

}  // namespace ks
