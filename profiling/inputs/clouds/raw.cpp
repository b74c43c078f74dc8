#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profiling/inputs/clouds/fields.h"
#include "profiling/inputs/clouds/readers.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

constexpr int kFewestColumns = 3;
constexpr int kMostGuessedColumns = 10;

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

std::vector<double> firstValues(std::string_view bytes, Scalar type) {
  std::vector<double> values(std::min<std::size_t>(bytes.size() / type.size, 60'000));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = type.read(&bytes[i * type.size]);
  return values;
}

// Bytes of another kind, read as floats, are of every magnitude.
bool areMeasurements(const std::vector<double>& values, double allowedShare) {
  const auto absurd = std::ranges::count_if(values, [](double value) {
    return std::isfinite(value) && value != 0 && (std::abs(value) > 1e12 || std::abs(value) < 1e-20);
  });
  return static_cast<double>(absurd) <= allowedShare * static_cast<double>(values.size());
}

// One column in four may be a packed colour or a label, which is no float.
Scalar guessType(std::string_view bytes, bool columnsAreGiven) {
  constexpr Scalar kSingle{'F', 4};
  constexpr Scalar kDouble{'F', 8};
  const auto singles = firstValues(bytes, kSingle);
  if (areMeasurements(singles, 0.02)) return kSingle;
  const bool isText = std::ranges::all_of(bytes.substr(0, 512), [](char c) { return c >= '\t' && c <= '~'; });
  if (isText && !columnsAreGiven) throw InputError("it is text, not raw floats; name it .xyz or .txt");
  if (bytes.size() % 8 == 0 && areMeasurements(firstValues(bytes, kDouble), 0.001)) return kDouble;
  if (columnsAreGiven || areMeasurements(singles, 0.3)) return kSingle;
  throw InputError(
      "it does not look like raw little-endian floats (--columns reads it as float32 all the same)");
}

// The file's size has no say: it often suits several row lengths, and a cut file may suit a wrong one.
int guessColumns(const std::vector<double>& values, int usual) {
  constexpr std::size_t kFewestValues = 100;
  if (values.size() < kFewestValues) return usual;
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

int readRawCloud(Source& source, std::optional<int> columns, Cloud& cloud) {
  if (columns && *columns < kFewestColumns)
    throw InputError(fmt::format("--columns must be at least 3, not {}", *columns));
  const std::string_view bytes = source.bytes();
  const Scalar type = guessType(bytes, columns.has_value());
  const int nuScenesOrKitti = lowerCase(source.name()).ends_with(".pcd.bin") ? 5 : 4;
  const int width = columns ? *columns : guessColumns(firstValues(bytes, type), nuScenesOrKitti);
  const std::size_t rowBytes = static_cast<std::size_t>(width) * type.size;
  if (const auto spare = bytes.size() % rowBytes; spare != 0 || bytes.empty()) {
    throw InputError(
        fmt::format("it is cut short, or its rows are not {} floats long: {} bytes are left over{}", width,
                    spare, columns ? "" : " (--columns sets another row length)"));
  }
  cloud.format = fmt::format("raw float{}, {} columns", 8 * type.size, width);
  if (!columns) cloud.note(fmt::format("rows of {} floats are assumed, from the name and content", width));
  Fields fields{};
  const auto places = usualColumns(width);
  for (std::size_t column = 0; column < kColumns; ++column) {
    if (places.at(column) >= 0)
      fields.at(column) = {type, &bytes[static_cast<std::size_t>(places.at(column)) * type.size], rowBytes};
  }
  addRows(source, fields, bytes.size() / rowBytes, cloud);
  return width;
}

}  // namespace ks
