#include "profiling/report/history_chart.h"

#include <algorithm>
#include <cmath>

#include "profiling/base/language.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

constexpr int kMaxChartedSteps = 16;
constexpr Rgb kRightStep{0, 158, 115}, kFailedStep{220, 68, 40}, kOtherStep{140, 146, 155};

std::string tipOfStep(const HistoryStep& step, bool isComparable) {
  const KernelResult& result = step.result;
  if (result.problem.empty()) return step.title + "\n" + phrase("no final verdict");
  const std::string tip = step.title + "\n" + describe(result.verdict) +
                          (result.medianMs ? ", " + formatTime(*result.medianMs) : "");
  return result.medianMs && !isComparable ? tip + "\n" + phrase("on another problem: {}", result.problem)
                                          : tip;
}

}  // namespace

ChartModel historyChart(std::span<const HistoryStep> steps, int shown, int baseline) {
  using Line = ChartModel::Line;
  const int count = static_cast<int>(steps.size());
  const int first = std::clamp(shown - (kMaxChartedSteps / 2), 0, std::max(count - kMaxChartedSteps, 0));
  const int end = std::min(first + kMaxChartedSteps, count);
  // A step that was stopped before its verdict has no problem of its own.
  int subject = shown;
  while (subject > 0 && steps[subject].result.problem.empty()) --subject;
  const auto timeAt = [&](int step) {
    const KernelResult& result = steps[step].result;
    return result.problem == steps[subject].result.problem ? result.medianMs.value_or(0) : 0;
  };
  Extent times;
  ChartModel::Points curve;
  for (int step = 0; step < count; ++step) {
    const bool isCharted = step >= first && step < end;
    if (timeAt(step) > 0 && (isCharted || step == baseline)) times.include(timeAt(step));
    if (timeAt(step) > 0 && isCharted) curve.push_back({step + 1.0, timeAt(step)});
  }
  const bool logarithmic = times.isWide();
  const Extent range = logarithmic ? Extent{times.padded(0.15).low, times.padded(0.45).high}
                                   : Extent{0, times.high > 0 ? 1.45 * times.high : 1};
  const double top = logarithmic ? times.padded(0.27).high : 0.87 * range.high;

  ChartModel chart{.x = {.range = Extent{first + 0.4, end + 0.6}},
                   .y = ChartModel::Axis::ofTime(range, logarithmic)};
  chart.y.maxTicks = 3;
  if (curve.empty()) chart.y.format = [](double /*time*/) { return std::string(); };
  for (int step = end; step > first; step -= 1 + ((end - first - 1) / 6))
    chart.x.ticks.insert(chart.x.ticks.begin(), step);
  if (baseline >= 0 && timeAt(baseline) > 0)
    chart.marks.emplace_back(Line{{{first + 0.4, timeAt(baseline)}, {end + 0.6, timeAt(baseline)}},
                                  {.alpha = 150},
                                  1,
                                  Line::Style::Dashed});
  chart.marks.emplace_back(Line{curve, {kRightStep}, 1.5});
  for (int step = first; step < end; ++step) {
    const bool isTimed = timeAt(step) > 0;
    const ChartModel::Point at{step + 1.0, isTimed ? timeAt(step) : top};
    Line mark{.points = {at},
              .colour = {isTimed ? kRightStep : kOtherStep},
              .symbol = isTimed ? Line::Symbol::Dot : Line::Symbol::Diamond,
              .symbolSize = 8};
    if (isFailure(steps[step].result.verdict))
      mark = {
          .points = {at}, .colour = {kFailedStep}, .symbol = Line::Symbol::DownTriangle, .symbolSize = 10};
    chart.marks.emplace_back(mark);
    if (step == shown)
      chart.marks.emplace_back(Line{.points = {at}, .symbol = Line::Symbol::Ring, .symbolSize = 15});
    chart.tips.push_back({at, at, tipOfStep(steps[step], isTimed), step});
  }
  return chart;
}

}  // namespace ks
