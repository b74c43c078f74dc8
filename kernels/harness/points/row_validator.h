// Validates a search query by query, so that another valid answer is not taken for a wrong one.
#pragma once

#include <functional>
#include <optional>

#include "kernels/harness/points/arrays.h"

namespace ks {

struct RowFault {
  std::int64_t slot;
  std::string reason;  ///< follows "query N"
};

struct SearchRow {
  std::int64_t number;  ///< over the whole batch
  Point query;
  std::span<const Point> points;  ///< none for a query past its cloud's length
  std::span<const std::int64_t> expected;
  std::span<const std::int64_t> actual;

  bool isPoint(std::int64_t index) const { return index >= 0 && index < std::ssize(points); }
  float distanceTo(std::int64_t index) const { return squaredDistance(points[index], query); }
};

/// Checks each row whose indices differ, or for which `differsOtherwise` says so. `otherwise` is the reason
/// to give if they all pass, and follows "N queries".
Judgement validateRows(const Problem& problem, const Array& expected, const Array& actual,
                       const std::function<bool(std::int64_t)>& differsOtherwise,
                       const std::function<std::optional<RowFault>(const SearchRow&)>& check,
                       std::string_view otherwise);

/// Each slot must hold another point, as near as the reference's within rounding.
std::optional<RowFault> checkNearest(const SearchRow& row);

/// Whether two squared distances differ by no more than rounding explains.
bool withinRounding(float a, float b);

}  // namespace ks
