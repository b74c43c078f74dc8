#include "profiling/io/clouds/column_names.h"

#include <algorithm>

#include <functional>
#include <map>
#include <span>
#include "profiling/base/text.h"
#include "profiling/io/names.h"

namespace ks {
namespace {

constexpr std::size_t kMaxNameLength = 200;

std::string firstWord(std::string_view name) {
  return lowerCase(name.substr(0, name.find_first_of(" ([_/")));
}

// How well a name fits an axis: 0 if not at all, and higher for a more certain fit.
int fit(std::string_view name, std::size_t axis) {
  constexpr std::array<std::array<std::string_view, 6>, 3> kOthers{
      {{"easting", "east", "longitude", "lon", "long", "lng"},
       {"northing", "north", "latitude", "lat", "lat", "lat"},
       {"elevation", "height", "altitude", "alt", "elev", "depth"}}};
  const std::string letter(1, static_cast<char>('x' + axis));
  const std::string lower = lowerCase(name);
  if (lower == letter) return 3;
  if (lower.find("norm") != std::string::npos) return 0;
  if (firstWord(name) == letter) return lower[1] == '_' ? 1 : 2;
  return std::ranges::count(kOthers.at(axis), firstWord(name)) > 0 ? 1 : 0;
}

// Three names that differ only in an x, y and z, or a 0, 1 and 2, and what they have besides.
struct Triple {
  Axes3 axes;
  std::string stem;

  bool isOfPositions() const {
    return std::ranges::any_of(wordsOfName(stem), [](const std::string& word) {
      return isPositionName(word) || word == "point" || word == "p";
    });
  }
  bool isOfOtherVectors() const {
    const auto words = splitWords(
        "n v a q g w nor norm vel acc accel gyro rot rotation quat scale size dir direction origin speed");
    return isAttributeName(stem) || std::ranges::any_of(wordsOfName(stem), [&](const std::string& word) {
             return std::ranges::count(words, word) > 0;
           });
  }
};

std::vector<Triple> triplesIn(const std::vector<std::string>& names) {
  std::map<std::string, int> columns;
  for (int column = 0; column < std::ssize(names); ++column)
    columns.try_emplace(lowerCase(names[column]), column);
  std::vector<Triple> triples;
  for (const auto& [name, column] : columns) {
    for (auto at = name.find_first_of("x0"); at < kMaxNameLength; at = name.find_first_of("x0", at + 1)) {
      const auto with = [&](char mark) { return std::string(name).replace(at, 1, 1, mark); };
      const auto y = columns.find(with(static_cast<char>(name[at] + 1)));
      const auto z = columns.find(with(static_cast<char>(name[at] + 2)));
      if (y == columns.end() || z == columns.end()) continue;
      const Triple triple{{column, y->second, z->second}, with(' ')};
      if (!triple.isOfOtherVectors() && (name[at] == 'x' || triple.isOfPositions()))
        triples.push_back(triple);
    }
  }
  std::ranges::sort(triples, {}, &Triple::axes);
  return triples;
}

}  // namespace

std::vector<Axes3> axesNamed(const std::vector<std::string>& names) {
  if (names.empty()) return {};
  Axes3 best{};
  std::array<int, 3> fits{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto name =
        std::ranges::max_element(names, {}, [&](std::string_view each) { return fit(each, axis); });
    best.at(axis) = static_cast<int>(name - names.begin());
    fits.at(axis) = fit(*name, axis);
  }
  if (fits[0] > 1 && fits[1] > 1 && fits[2] > 0) return {best};
  auto triples = triplesIn(names);
  if (std::ranges::any_of(triples, &Triple::isOfPositions))
    std::erase_if(triples, std::not_fn(&Triple::isOfPositions));
  // Ouster's "X1 (m)" is the first return, and "X2 (m)" the second.
  if (!triples.empty() && triples[0].stem.starts_with(" 1 (")) triples.resize(1);
  if (triples.empty() && std::ranges::min(fits) > 0) return {best};
  std::vector<Axes3> found;
  found.reserve(triples.size());
  for (const Triple& triple : triples) found.push_back(triple.axes);
  return found;
}

bool areGenericNames(const std::vector<std::string>& names) {
  if (names.empty()) return true;
  const auto counted = std::span(names).subspan(isRowIndexName(names[0]) && names.size() > 1 ? 1 : 0);
  if (!counted[0].ends_with('0') && !counted[0].ends_with('1')) return false;
  const std::string stem = counted[0].substr(0, counted[0].size() - 1);
  for (std::size_t i = 0; i < counted.size(); ++i) {
    if ((i + 1 < counted.size() || !counted[i].empty()) &&
        counted[i] != stem + std::to_string(i + counted[0].back() - '0'))
      return false;
  }
  return !isAttributeName(stem);
}

bool isRowIndexName(std::string_view name) {
  const std::string lower = lowerCase(name);
  return lower.empty() || lower == "index" || lower == "id" || lower == "unnamed: 0";
}

bool namesDegrees(std::string_view name) { return firstWord(name).starts_with("lat"); }

}  // namespace ks
