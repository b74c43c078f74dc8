#include "profiling/inputs/cloud.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "kernels/api/error.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

bool looksLikePcd(std::string_view bytes) {
  Lines lines(bytes.substr(0, 4096));
  while (auto line = lines.next()) {
    const auto word = takeWord(*line);
    if (!word.empty() && !word.starts_with('#')) return word == "VERSION" || word == "FIELDS";
  }
  return false;
}

}  // namespace

Cloud readCloud(std::string_view bytes, const std::string& name, std::optional<int> columns) {
  const std::string ending = lowerCase(std::filesystem::path(name).extension().string());
  const bool ply = bytes.starts_with("ply\n") || bytes.starts_with("ply\r") || ending == ".ply";
  const bool pcd = looksLikePcd(bytes) || ending == ".pcd";
  constexpr std::array kTextEndings{".xyz", ".txt", ".csv", ".tsv", ".asc", ".pts", ".xyzn", ".xyzrgb"};
  const bool text = std::ranges::find(kTextEndings, ending) != kTextEndings.end();
  if (columns && (ply || pcd || text))
    throw InputError("--columns is for raw .bin clouds; this format names its own columns");
  if (ply) return readPly(bytes);
  if (pcd) return readPcd(bytes);
  if (text) return readTextCloud(bytes);
  if (ending == ".bin" || columns) return readRawCloud(bytes, name, columns);
  throw InputError(
      "this kind of file cannot be read; clouds may be .bin, .ply, .pcd or .xyz text, and images PNG");
}

Vector3 chooseOrigin(const std::vector<Vector3>& points) {
  if (points.empty()) return {};
  // The middle 90% of each axis, so that a stray point at zero does not hide where the cloud is.
  Vector3 centre{};
  Vector3 roundingError{};
  double extent = 0;
  std::vector<double> values(points.size());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::ranges::transform(points, values.begin(), [&](const Vector3& p) { return p[axis]; });
    const auto ranked = [&](std::size_t rank) {
      std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
      return values[rank];
    };
    extent = std::max(extent, ranked(values.size() - 1 - values.size() / 20) - ranked(values.size() / 20));
    centre[axis] = ranked(values.size() / 2);
    for (const double value : values) {
      roundingError[axis] = std::max(roundingError[axis], std::abs(value - static_cast<float>(value)));
    }
  }
  if (extent == 0) return {};

  // Detail is lost once rounding reaches a thousandth of the points' spacing, were they spread over a square.
  const double spacing = extent / std::sqrt(static_cast<double>(points.size()));
  const double roundNumber = std::pow(10.0, std::floor(std::log10(extent)));
  Vector3 origin{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (roundingError[axis] > spacing / 1000 && std::abs(centre[axis]) > 2 * extent) {
      origin[axis] = std::round(centre[axis] / roundNumber) * roundNumber;
    }
  }
  return origin;
}

}  // namespace ks
