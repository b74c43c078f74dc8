#include "kernels/harness/points/row_validator.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "kernels/harness/error_tally.h"

namespace ks {

Judgement validateRows(const Problem& problem, const Array& expected, const Array& actual,
                       const std::function<bool(std::int64_t)>& differsOtherwise,
                       const std::function<std::optional<RowFault>(const SearchRow&)>& check,
                       std::string_view otherwise) {
  const Clouds points = viewClouds(problem.inputs[0], problem.inputs[2]);
  const Clouds queries = viewClouds(problem.inputs[1], problem.inputs[3]);
  const auto wanted = asIndices(expected);
  const auto got = asIndices(actual);
  const auto width = expected.dim(2);

  Judgement judgement{Verdict::Equivalent, "", {}};
  int differing = 0;
  for (int number = 0; number < queries.batch * queries.count; ++number) {
    const int cloud = number / queries.count;
    const int query = number % queries.count;
    const SearchRow row{
        number, queries.points[number],
        std::span(points.cloud(cloud), query < queries.length(cloud) ? points.length(cloud) : 0),
        std::span(wanted).subspan(number * width, width), std::span(got).subspan(number * width, width)};
    if (std::ranges::equal(row.expected, row.actual) && !differsOtherwise(number)) continue;
    ++differing;
    const auto fault = judgement.worst.size() < kWorstKept ? check(row) : std::nullopt;
    if (!fault) continue;
    if (judgement.worst.empty()) {
      judgement.verdict = Verdict::Wrong;
      judgement.reason = fmt::format(
          "query {}{} {}", query, queries.batch > 1 ? fmt::format(" of cloud {}", cloud) : "", fault->reason);
    }
    judgement.worst.push_back({"indices", number * width + fault->slot,
                               static_cast<double>(row.expected[fault->slot]),
                               static_cast<double>(row.actual[fault->slot])});
  }
  const std::string share = fmt::format("{} of {} queries", differing, queries.batch * queries.count);
  judgement.reason = judgement.worst.empty()
                         ? fmt::format("{} {}", share, otherwise)
                         : fmt::format("{}; the answer differs for {}", judgement.reason, share);
  return judgement;
}

bool withinRounding(float a, float b) {
  return a == b || (std::isnan(a) && std::isnan(b)) ||
         std::abs(a - b) <= kDistanceRounding * std::min(a, b) + kDenormalRounding;
}

std::optional<RowFault> checkNearest(const SearchRow& row) {
  std::set<std::int64_t> seen;
  for (std::int64_t slot = 0; slot < std::ssize(row.actual); ++slot) {
    const auto index = row.actual[slot];
    const auto right = row.expected[slot];
    if (right < 0) {
      if (index != right)
        return RowFault{
            slot, fmt::format("holds {}, not -1, in slot {}, for which there is no point", index, slot)};
      continue;
    }
    if (!row.isPoint(index))
      return RowFault{slot,
                      fmt::format("holds {} in slot {}, which is not the index of a point", index, slot)};
    if (!seen.insert(index).second) return RowFault{slot, fmt::format("holds point {} twice", index)};
    if (!withinRounding(row.distanceTo(index), row.distanceTo(right))) {
      return RowFault{
          slot,
          fmt::format("holds point {} at distance {:.7g} in slot {}, where point {} at {:.7g} belongs", index,
                      std::sqrt(row.distanceTo(index)), slot, right, std::sqrt(row.distanceTo(right)))};
    }
  }
  return std::nullopt;
}

}  // namespace ks
