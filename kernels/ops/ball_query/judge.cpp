// A list that differs from the reference's is right if only points within rounding of the radius explain
// that.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/common/points/row_judge.h"
#include "kernels/ops/ball_query/op.h"

namespace ks::ball_query {
namespace {

std::optional<RowFault> checkHits(const SearchRow& row, std::int64_t count, float squaredRadius) {
  const auto isOnEdge = [&](std::int64_t index) {
    return withinRounding(row.distanceTo(index), squaredRadius);
  };
  const auto isInside = [&](std::int64_t index) { return row.distanceTo(index) < squaredRadius; };
  std::int64_t next = 0;
  for (std::int64_t slot = 0; slot <= count && slot < std::ssize(row.actual); ++slot) {
    const auto listed = slot < count ? row.actual[slot] : std::ssize(row.points);
    if (slot < count && !row.isPoint(listed)) {
      return RowFault{slot,
                      fmt::format("holds {} in slot {}, which is not the index of a point", listed, slot)};
    }
    if (listed < next) return RowFault{slot, fmt::format("holds point {} after point {}", listed, next - 1)};
    if (slot < count && !isInside(listed) && !isOnEdge(listed)) {
      return RowFault{slot, fmt::format("holds point {}, which is outside the ball, at distance {:.7g}",
                                        listed, std::sqrt(row.distanceTo(listed)))};
    }
    for (; next < listed; ++next) {
      if (isInside(next) && !isOnEdge(next)) {
        return RowFault{
            slot, fmt::format("passes over point {}, which is inside the ball, at distance {:.7g}", next,
                              std::sqrt(row.distanceTo(next)))};
      }
    }
    ++next;
  }
  return std::nullopt;
}

std::optional<RowFault> checkPadding(const SearchRow& row, std::int64_t count, bool padsWithFirst) {
  const std::int64_t first = count > 0 ? row.actual[0] : 0;
  const std::int64_t wanted = padsWithFirst && !row.points.empty() ? first : -1;
  for (std::int64_t slot = count; slot < std::ssize(row.actual); ++slot) {
    const auto held = row.actual[slot];
    if (held == wanted) continue;
    std::string reason = fmt::format("pads with {}, not {}", held, wanted);
    if (held == -1) reason += " (as PyTorch3D does; padding=minus_one asks for that)";
    if (held == first && !padsWithFirst) reason += " (as pointnet2_ops does; padding=first asks for that)";
    return RowFault{slot, reason};
  }
  return std::nullopt;
}

}  // namespace

Judgement judgeBalls(const Problem& problem, const Outputs& expected, const Outputs& actual) {
  const auto radius = static_cast<float>(realParam(problem.params, "radius"));
  const bool padsWithFirst = toString(problem.params.at("padding")) == "first";
  const auto wantedCounts = asIndices(expected[1]);
  const auto counts = asIndices(actual[1]);
  const auto check = [&](const SearchRow& row) -> std::optional<RowFault> {
    const auto count = counts[row.number];
    const bool possible = count >= 0 && count <= std::ssize(row.actual);
    std::optional<RowFault> fault;
    if (possible) fault = checkHits(row, count, radius * radius);
    if (possible && !fault) fault = checkPadding(row, count, padsWithFirst);
    if (!possible || (fault && std::ranges::equal(row.expected, row.actual))) {
      return RowFault{0, fmt::format("has the count {}, not {}", count, wantedCounts[row.number])};
    }
    return fault;
  };
  return judgeRows(
      problem, expected[0], actual[0], [&](std::int64_t row) { return counts[row] != wantedCounts[row]; },
      check, "differ only in points that are within rounding of the radius");
}

}  // namespace ks::ball_query
