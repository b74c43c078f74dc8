// A list that differs from the reference's is right if only points within rounding of the radius explain
// that.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <array>
#include "kernels/harness/points/row_validator.h"
#include "kernels/ops/ball_query/op.h"

namespace ks::ball_query {
namespace {

bool isFloat32(double value) {
  return value == 0 || (std::isnormal(static_cast<float>(value)) && static_cast<float>(value) == value);
}

// Whether the point is on the sphere with nothing rounded, in whatever order a kernel adds the squares. Every
// kernel then finds the distance equal to the radius, and so not less.
bool isExactlyOnSphere(Point point, Point centre, double radius) {
  const std::array offsets{static_cast<double>(point.x) - centre.x, static_cast<double>(point.y) - centre.y,
                           static_cast<double>(point.z) - centre.z};
  double sum = 0;
  for (const double offset : offsets) sum += offset * offset;
  return sum == radius * radius && isFloat32(radius) && isFloat32(sum) &&
         std::ranges::all_of(offsets, [&](double offset) {
           const double square = offset * offset;
           return isFloat32(offset) && isFloat32(square) && isFloat32(sum - square);
         });
}

std::optional<RowFault> checkHits(const SearchRow& row, std::int64_t count, double radius) {
  const float squaredRadius = static_cast<float>(radius) * static_cast<float>(radius);
  const auto isOnSphere = [&](std::int64_t index) {
    return isExactlyOnSphere(row.points[index], row.query, radius);
  };
  const auto isOnEdge = [&](std::int64_t index) {
    return withinRounding(row.distanceTo(index), squaredRadius) && !isOnSphere(index);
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
      return RowFault{slot,
                      fmt::format("holds point {}, which is outside the ball, at distance {:.7g}{}", listed,
                                  std::sqrt(row.distanceTo(listed)),
                                  isOnSphere(listed) ? " (exactly the radius: the test is <, not <=)" : "")};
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
    return RowFault{slot, fmt::format("pads with {}, not {}", held, wanted)};
  }
  return std::nullopt;
}

Judgement validatePadded(const Problem& problem, const Outputs& expected, const Outputs& actual,
                         bool padsWithFirst) {
  const double radius = realParam(problem.params, "radius");
  const auto wantedCounts = asIndices(expected[1]);
  const auto counts = asIndices(actual[1]);
  const auto check = [&](const SearchRow& row) -> std::optional<RowFault> {
    const auto count = counts[row.number];
    const bool possible = count >= 0 && count <= std::ssize(row.actual);
    std::optional<RowFault> fault;
    if (possible) fault = checkHits(row, count, radius);
    if (possible && !fault) fault = checkPadding(row, count, padsWithFirst);
    if (!possible || (fault && std::ranges::equal(row.expected, row.actual))) {
      return RowFault{0, fmt::format("has the count {}, not {}", count, wantedCounts[row.number])};
    }
    return fault;
  };
  return validateRows(
      problem, expected[0], actual[0], [&](std::int64_t row) { return counts[row] != wantedCounts[row]; },
      check, "differ only in points that are within rounding of the radius");
}

// The reference's rows as they would be with the other padding.
Array repadded(const Problem& problem, const Outputs& expected, bool padsWithFirst) {
  const Clouds points = viewClouds(problem.inputs[0], problem.inputs[2]);
  const Clouds queries = viewClouds(problem.inputs[1], problem.inputs[3]);
  auto indices = asIndices(expected[0]);
  const auto counts = asIndices(expected[1]);
  const auto width = expected[0].dim(2);
  for (int row = 0; row < std::ssize(counts); ++row) {
    const int cloud = row / queries.count;
    const bool searches = row % queries.count < queries.length(cloud) && points.length(cloud) > 0;
    const std::int64_t first = counts[row] > 0 ? indices[row * width] : 0;
    std::fill_n(&indices[row * width] + counts[row], width - counts[row],
                padsWithFirst && searches ? first : -1);
  }
  return Array::of(expected[0].shape(), indices);
}

}  // namespace

Judgement validateBalls(const Problem& problem, const Outputs& expected, const Outputs& actual) {
  const bool padsWithFirst = toString(problem.params.at("padding")) == "first";
  Judgement judgement = validatePadded(problem, expected, actual, padsWithFirst);
  if (isRight(judgement.verdict)) return judgement;
  const Outputs otherwise{repadded(problem, expected, !padsWithFirst), expected[1]};
  if (isRight(validatePadded(problem, otherwise, actual, !padsWithFirst).verdict)) {
    judgement.rule = padsWithFirst ? "PyTorch3D" : "pointnet2_ops";
    judgement.reason += fmt::format("; it follows the rule of {}, which padding={} asks for", judgement.rule,
                                    padsWithFirst ? "minus_one" : "first");
  }
  return judgement;
}

Array countsIn(const Outputs& expected, const Array& indices) {
  const auto held = asIndices(indices);
  auto counts = asIndices(expected[1]);
  const auto width = indices.dim(2);
  for (std::int64_t row = 0; row < std::ssize(counts); ++row) {
    const auto slots = std::span(held).subspan(row * width, width);
    const auto rising = std::ranges::adjacent_find(slots, std::greater_equal<>()) - slots.begin() + 1;
    // A row of zeros is an empty ball or one that holds point 0 alone, and only the reference knows which.
    const bool zeros = (rising == 1 || width == 1) && slots[0] == 0;
    counts[row] = slots[0] < 0 || (zeros && counts[row] == 0) ? 0 : std::min(rising, width);
  }
  if (expected[1].dtype() == DType::Int64) return Array::of(expected[1].shape(), counts);
  return Array::of(expected[1].shape(), std::vector<std::int32_t>(counts.begin(), counts.end()));
}

}  // namespace ks::ball_query
