// Which columns of a table are x, y and z, and what the others are. Text, raw files and arrays all come here.
#pragma once

#include <functional>
#include <span>

#include "profiling/io/clouds/fields.h"
#include "profiling/io/options.h"

namespace ks {

struct ColumnTable {
  std::size_t rows = 0;
  std::size_t width = 0;
  /// It is called only for the columns whose values are needed.
  std::function<Field(std::size_t)> column;
  std::vector<std::string> names{};  ///< one for each column, or none
  bool intensityFirst = false;       ///< of four unnamed values after z, the first is the intensity

  /// A table of evenly spaced numbers. The steps are in bytes.
  static ColumnTable of(Scalar type, const char* first, std::size_t rows, std::size_t width,
                        std::size_t rowStep, std::size_t columnStep);
};

/// The column of each Column, or -1.
using Places = std::array<int, kColumns>;

struct ColumnChoice {
  Places places;
  int batchIndex = -1;
};

/// Chooses by the options, then the names, then the values. Assumptions go to the cloud's notes, and the
/// remaining columns to its unused list. Throws AmbiguousInput if none of the three decides.
ColumnChoice chooseColumns(const ColumnTable& table, const InputOptions& options, Cloud& cloud);
Fields fieldsOf(const ColumnTable& table, const Places& places);
/// Chooses the columns, and adds the table's cloud or batch.
void addTable(Source& source, const ColumnTable& table, const InputOptions& options, Cloud& cloud);

/// Whether each row of a matrix without names is a coordinate or an attribute, and each column a point.
/// Three rows of up to `maxWidthOfThreePoints` values are three points. Throws AmbiguousInput.
bool isChannelsFirst(std::int64_t rows, std::int64_t columns, const InputOptions& options,
                     std::int64_t maxWidthOfThreePoints = 3);
/// The most rows that a channels-first matrix has without `--layout`.
inline constexpr std::int64_t kMaxChannels = 16;

}  // namespace ks
