#include "profiling/inputs/clouds/text_header.h"

#include <algorithm>

#include "profiling/inputs/clouds/fields.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

std::string_view unquoted(std::string_view cell) {
  const bool quoted =
      cell.size() >= 2 && (cell.front() == '"' || cell.front() == '\'') && cell.back() == cell.front();
  return quoted ? trim(cell.substr(1, cell.size() - 2)) : cell;
}

std::string firstWord(std::string_view name) {
  return lowerCase(name.substr(0, name.find_first_of(" ([_/")));
}

// 0 if the name is not that of the axis, and otherwise the higher the more certainly it is.
int fit(std::string_view name, std::size_t axis) {
  constexpr std::array<std::array<std::string_view, 7>, 3> kOthers{
      {{"easting", "east", "points:0", "longitude", "lon", "long", "lng"},
       {"northing", "north", "points:1", "latitude", "lat", "lat", "lat"},
       {"elevation", "height", "points:2", "altitude", "alt", "elev", "depth"}}};
  const std::string letter(1, static_cast<char>('x' + axis));
  const std::string lower = lowerCase(name);
  if (lower == letter) return 5;
  if (lower.find("norm") != std::string::npos) return 0;
  if (firstWord(name) == letter) return lower[1] == '_' ? 3 : 4;
  if (std::ranges::count(kOthers.at(axis), firstWord(name)) > 0) return 2;
  const bool prefixed = lower.starts_with("p") || lower.starts_with("coord");
  return prefixed && lower.ends_with(letter) &&
                 (lower.size() == 2 || lower.find_first_of("_. ") == lower.size() - 2)
             ? 1
             : 0;
}

}  // namespace

void splitCells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  if (separator == ' ') {
    for (auto word = takeWord(line); !word.empty(); word = takeWord(line)) cells.push_back(unquoted(word));
    return;
  }
  bool inQuotes = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') inQuotes = !inQuotes;
    if (i < line.size() && (inQuotes || line[i] != separator)) continue;
    cells.push_back(unquoted(trim(line.substr(start, i - start))));
    start = i + 1;
  }
}

std::optional<Places> findPlaces(const Cells& names) {
  Places places{};
  places.fill(-1);
  for (int cell = static_cast<int>(names.size()) - 1; cell >= 0; --cell) {
    if (const auto column = columnNamed(names[cell].substr(0, names[cell].find_first_of(" (["))))
      places.at(*column) = cell;
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto best =
        std::ranges::max_element(names, {}, [&](std::string_view name) { return fit(name, axis); });
    if (best == names.end() || fit(*best, axis) == 0) return std::nullopt;
    places.at(axis) = static_cast<int>(best - names.begin());
  }
  return places;
}

bool namesDegrees(std::string_view name) { return firstWord(name).starts_with("lat"); }

}  // namespace ks
