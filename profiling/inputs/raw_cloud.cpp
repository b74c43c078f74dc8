#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/api/error.h"
#include "profiling/inputs/cloud.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

constexpr Scalar kFloat{'F', 4};
constexpr int kFewestColumns = 3;
constexpr int kMostGuessedColumns = 8;

// How much a value differs, on average, from the one a row later. With the wrong row length that is a value
// of another column.
double roughness(const std::vector<double>& values, std::size_t columns) {
  double sum = 0;
  for (std::size_t i = 0; i + kMostGuessedColumns < values.size(); ++i) {
    if (const double step = std::abs(values[i + columns] - values[i]); std::isfinite(step))
      sum += std::log1p(step);
  }
  return sum;
}

// The file's size has no say: it often suits several row lengths, and a cut file may suit a wrong one.
int guessColumns(std::string_view bytes, int usual) {
  constexpr std::size_t kFewestValues = 100;
  std::vector<double> values(std::min<std::size_t>(bytes.size() / 4, 60'000));
  if (values.size() < kFewestValues) return usual;
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = kFloat.read(bytes.data() + 4 * i, false);
  int best = usual;
  double least = roughness(values, usual);
  // Only a clear gain counts, so that a multiple of the true length never wins by chance.
  for (int columns = kFewestColumns; columns <= kMostGuessedColumns; ++columns) {
    if (const double rough = roughness(values, columns); rough < 0.85 * least) {
      best = columns;
      least = rough;
    }
  }
  return best;
}

}  // namespace

Cloud readRawCloud(std::string_view bytes, const std::string& name, std::optional<int> columns) {
  if (columns && *columns < kFewestColumns)
    throw InputError(fmt::format("--columns must be at least 3, not {}", *columns));
  const int nuScenesOrKitti = lowerCase(name).ends_with(".pcd.bin") ? 5 : 4;
  const std::size_t width = columns ? *columns : guessColumns(bytes, nuScenesOrKitti);
  if (const auto spare = bytes.size() % (4 * width); spare != 0) {
    throw InputError(fmt::format(
        "it is cut short: {} bytes are left over after rows of {} floats (--columns sets another row length)",
        spare, width));
  }
  Cloud cloud{
      fmt::format("raw float32, {} columns", width), std::vector<Vector3>(bytes.size() / (4 * width)), {}};
  if (!columns)
    cloud.notes.push_back(fmt::format("rows of {} floats are assumed, from the name and content", width));
  const char* row = bytes.data();
  for (auto& point : cloud.points) {
    point = {kFloat.read(row, false), kFloat.read(row + 4, false), kFloat.read(row + 8, false)};
    row += 4 * width;
  }
  return cloud;
}

}  // namespace ks
