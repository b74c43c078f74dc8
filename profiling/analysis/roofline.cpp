#include "profiling/analysis/roofline.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "profiling/base/language.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

bool fits(double value) { return value > 1e-12 && value < 1e24; }

std::optional<Roofline::Point> pointOf(const Case& row) {
  const auto& work = row.roofline;
  if (!work || row.headline() == nullptr) return {};
  const Roofline::Point point{&row, work->operations / work->bytes,
                              1000 * work->operations / row.headline()->summary.median};
  return fits(point.intensity) && fits(point.rate) ? std::optional(point) : std::nullopt;
}

std::string whyNoPlace(const Case& row) {
  if (row.headline() == nullptr)
    return phrase("{} has no time, so it has no place on a roofline. Select a row that has one.",
                  row.variant);
  return pointOf(row)
             ? phrase(
                   "This run did not measure the device's peak bandwidth and compute. Run again, and not as "
                   "a quick run.")
             : phrase(
                   "These results do not count their operations and bytes. An op of your own does, with "
                   "`operations` in its spec.");
}

std::string standingOf(const Roofline& roofline, const Roofline::Point& point) {
  const double roof = roofline.roofAt(point.intensity);
  const std::string& name = point.row->variant;
  const std::string rate = formatRate(point.rate, "FLOP/s");
  const bool byMemory = roof < roofline.operationsPerSecond;
  const auto ofRoof = [&](double whole) { return formatOfTime(whole * point.rate / roof, *point.row); };
  if (point.rate > roof)
    return byMemory
               ? phrase("{} reaches {}, {} the bandwidth roof, so its data stay in a cache.", name, rate,
                        ofRoof(1) + "×")
               : phrase(
                     "{} reaches {}, {} the compute roof, so it skips work that the textbook algorithm does.",
                     name, rate, ofRoof(1) + "×");
  return byMemory ? phrase("{} reaches {}, which is {}% of the bandwidth roof at its arithmetic intensity.",
                           name, rate, ofRoof(100))
                  : phrase("{} reaches {}, which is {}% of the compute roof.", name, rate, ofRoof(100));
}

}  // namespace

Roofline Roofline::around(const Run& run, const Case& row) {
  Roofline roofline;
  const auto own = pointOf(row);
  const RooflineData work = row.roofline.value_or(RooflineData());
  if (!own || !fits(work.peakBytesPerMs) || !fits(work.peakOperationsPerMs))
    return {0, 0, {}, whyNoPlace(row)};
  roofline.operationsPerSecond = 1000 * work.peakOperationsPerMs;
  roofline.bytesPerSecond = 1000 * work.peakBytesPerMs;
  for (const Case& other : run.cases) {
    if (const auto point = pointOf(other); point && other.device == row.device)
      roofline.points.push_back(*point);
  }
  roofline.sentence = standingOf(roofline, *own);
  return roofline;
}

}  // namespace ks
