// Named columns, and rows of them in binary: what most cloud formats come down to.
#pragma once

#include <optional>

#include "profiling/io/clouds/cloud.h"
#include "profiling/io/scalar.h"
#include "profiling/io/source.h"

namespace ks {

/// What a column of this name holds, in any case: "x", "red", "diffuse_red", "reflectance" and so on.
std::optional<Column> columnNamed(std::string_view name);

/// Where one column's values lie.
struct Field {
  Scalar type;
  const char* first = nullptr;  ///< null if there is no such column
  std::size_t step = 0;
  double scale = 1;
  double offset = 0;
};

using Fields = std::array<Field, kColumns>;

/// Whether the type has values that float32 cannot hold exactly.
bool isWide(Scalar type);
Cloud::Contents contentsOf(const Fields& fields);

/// Begins a cloud and adds `count` rows to it. They must all lie within the source's bytes.
void addRows(Source& source, const Fields& fields, std::size_t count, Cloud& cloud, double white = 0);

/// For rows of `width` values without names: where each Column is, or -1. After the coordinates, one value is
/// taken for intensity and three for a colour; of four, the intensity is first if `intensityFirst`.
std::array<int, kColumns> usualColumns(std::size_t width, bool intensityFirst = false);

}  // namespace ks
