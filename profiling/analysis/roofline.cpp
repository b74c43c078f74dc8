#include "profiling/analysis/roofline.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "profiling/base/language.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

bool fits(double value) { return value > 1e-12 && value < 1e24; }

std::optional<Roofline::Point> pointOf(const Case& row, double operations, double bytes, bool isMeasured) {
  const Roofline::Point point{&row, operations / bytes,
                              1000 * operations / medianOf(row.headline()).value_or(0), isMeasured};
  return fits(point.intensity) && fits(point.rate) ? std::optional(point) : std::nullopt;
}

std::optional<Roofline::Point> pointOf(const Case& row) {
  constexpr double kMinCoverage = 0.9;
  const CounterValues counted =
      row.counters && row.counters->coverage >= kMinCoverage ? row.counters->total().values : CounterValues();
  if (const auto measured = pointOf(row, counted.flops.value_or(0), counted.dramBytes().value_or(0), true))
    return measured;
  return row.roofline ? pointOf(row, row.roofline->operations, row.roofline->bytes, false) : std::nullopt;
}

std::string whyNoPlace(const Case& row) {
  if (row.isImported() && row.counters)
    return phrase("A report of Nsight Compute's has its own roofline: open it there.");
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

// The textbook's counts say nothing of what a kernel waits for, so they name no roof.
std::string standingOf(const Roofline& roofline, const Roofline::Point& point) {
  const double roof = roofline.roofAt(point.intensity);
  const Case& row = *point.row;
  const std::string rate = formatRate(point.rate, "FLOP/s");
  if (!point.isMeasured)
    return phrase("By the textbook algorithm's count, {} reaches {}. That does not say what bounds it.",
                  row.variant, rate);
  const std::string ofRoof = formatOfTime(100 * point.rate / roof, row);
  const std::string standing =
      roof < roofline.operationsPerSecond
          ? phrase("{} executes {}, which is {}% of the bandwidth roof at its arithmetic intensity.",
                   row.variant, rate, ofRoof)
          : phrase("{} executes {}, which is {}% of the float32 roof.", row.variant, rate, ofRoof);
  return row.diagnosis.empty() ? standing : standing + " " + describe(row.diagnosis.front()).headline;
}

std::string methodOf(const Roofline::Point& point) {
  return point.isMeasured ? phrase(
                                "Its FLOPs and DRAM bytes were measured by Nsight Compute. Rows that were "
                                "not profiled are placed by the "
                                "textbook algorithm's FLOPs, and by the bytes of their inputs and outputs.")
                          : phrase(
                                "FLOPs are those of the textbook algorithm, and bytes are its inputs and "
                                "outputs, counted once. Profile "
                                "the row to measure both.");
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
  roofline.method = methodOf(*own);
  roofline.isMeasured = own->isMeasured;
  return roofline;
}

}  // namespace ks
