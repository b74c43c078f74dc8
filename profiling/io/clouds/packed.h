// A packed batch: its clouds' rows follow one another, and a column or an array says where each ends.
#pragma once

#include <cmath>
#include <set>

#include "profiling/io/clouds/fields.h"

namespace ks {

using Lengths = std::vector<std::int64_t>;

/// Follows a batch index from row to row.
class BatchRuns {
 public:
  /// Throws InputError if an earlier cloud's index comes back, or if the index is not a whole number.
  bool startsCloud(double index);

 private:
  std::set<double> seen_;
  double current_ = NAN;
};

Lengths lengthsOfRuns(const Field& batchIndex, std::size_t rows);
/// Whether an array of integers with this name could divide a packed batch: "offset", "new_offset", "ptr",
/// "lengths", "batch" and the like.
bool dividesBatch(std::string_view name);
/// From such an array's `count` values: the clouds' ends, starts, lengths, or an index for each row. Empty if
/// they do not divide `rows` rows.
Lengths packedLengths(std::string_view name, const Field& values, std::size_t count, std::int64_t rows);
Lengths packedLengths(std::string_view name, const Lengths& values, std::int64_t rows);
/// The same where the number of rows is not known. Offsets are then taken for the clouds' ends.
Lengths packedLengths(std::string_view name, const Lengths& values);
/// Adds a cloud for each length.
void addPacked(Source& source, Fields fields, const Lengths& lengths, Cloud& cloud);

}  // namespace ks
