#include "ui/models/timeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "profiling/model/wording.h"
#include "profiling/trace/kernel_name.h"
#include "profiling/trace/summary.h"

namespace ks::ui {
namespace {

using Kind = Event::Kind;

constexpr double kFoldPixels = 3;
constexpr double kMinNanoseconds = 20;
constexpr std::size_t kLongestName = 400;
// More would not fit on a screen.
constexpr std::size_t kLongestWholeName = 4000;

std::string lengthOf(const Event& event) {
  return formatNanoseconds(static_cast<double>(event.end - event.start));
}

// Gallops outward from a guess, since each look at another event is likely to miss the cache.
template <class Fits>
std::size_t countLeading(std::span<const Event> events, std::size_t guess, Fits fits) {
  std::size_t low = std::min(guess, events.size());
  std::size_t high = low;
  for (std::size_t step = 1; high < events.size() && fits(events[high]); step *= 2) {
    low = high + 1;
    high = std::min(high + step, events.size());
  }
  for (std::size_t step = 1; low > 0 && !fits(events[low - 1]); step *= 2) {
    high = low - 1;
    low -= std::min(step, low);
  }
  return std::ranges::partition_point(events.subspan(low, high - low), fits) - events.begin();
}

}  // namespace

TimeSpan TimeView::between(double fromX, double toX) const {
  const auto whole = [](double time) { return static_cast<std::int64_t>(std::clamp(time, -9e18, 9e18)); };
  return {whole(std::floor(timeAt(fromX))), whole(std::ceil(timeAt(toX)))};
}

void TimeView::confine(TimeSpan extent) {
  const double margin = std::max(static_cast<double>(extent.length()) / 50, kMinNanoseconds);
  const double least = static_cast<double>(extent.start) - margin;
  const double most = static_cast<double>(extent.end) + margin;
  const double length =
      std::max({std::min(right - left, most - least), kMinNanoseconds, std::abs(most) * 1e-13});
  left = std::max(std::min((left + right - length) / 2, most - length), least);
  right = left + length;
}

void forEachPiece(std::span<const Event> visible, const TimeView& view,
                  const std::function<void(const Piece&)>& visit) {
  for (std::size_t count = 1; !visible.empty();) {
    const double from = view.xOf(visible[0].start);
    const double limit = view.timeAt(from + kFoldPixels);
    const auto fits = [&](const Event& event) { return static_cast<double>(event.end) <= limit; };
    count = std::max<std::size_t>(countLeading(visible, count, fits), 1);
    // Where a later piece should end, if they stay as long.
    for (const std::size_t ahead : {3 * count - 2, 3 * count, 3 * count + 2})
      __builtin_prefetch(&visible[std::min(ahead, visible.size() - 1)]);
    visit({visible.first(count), from, view.xOf(visible[count - 1].end)});
    visible = visible.subspan(count);
  }
}

void Timeline::setTrace(std::shared_ptr<const Trace> next) {
  *this = {std::move(next), {}, view, kNoEvent, {}, {}};
  if (!trace) return;
  for (const auto lane : trace->order) {
    if (lines.empty() || trace->lanes[lines.back().lane].owner != trace->lanes[lane].owner)
      lines.push_back({lane, TimelineLine::kHeading});
    for (std::size_t row = 0; row + 1 < trace->lanes[lane].rows.size(); ++row) lines.push_back({lane, row});
  }
}

std::size_t Timeline::lineOf(std::uint32_t event) const {
  const std::uint32_t lane = trace->events[event].lane;
  const auto& rows = trace->lanes[lane].rows;
  const std::size_t row = std::ranges::upper_bound(rows, event) - rows.begin() - 1;
  return std::ranges::find_if(
             lines, [&](const TimelineLine& line) { return line.lane == lane && line.row == row; }) -
         lines.begin();
}

std::uint32_t Timeline::eventAt(std::size_t line, double x) const {
  if (line >= lines.size() || lines[line].row == TimelineLine::kHeading || x < 0) return kNoEvent;
  for (const double reach : {0.0, 1.0, kFoldPixels}) {
    const auto near =
        trace->within(trace->lanes[lines[line].lane], lines[line].row, view.between(x - reach, x + reach));
    if (!near.empty()) return trace->indexOf(near[near.size() / 2]);
  }
  return kNoEvent;
}

bool Timeline::isAlsoLaunched(const Event& event) const {
  return selected != kNoEvent && event.link == selected &&
         trace->events[selected].link != trace->indexOf(event);
}

std::uint32_t Timeline::nextMatch() const {
  if (matches.empty()) return kNoEvent;
  const auto after = selected != kNoEvent ? std::pair(trace->events[selected].start, selected)
                                          : std::pair(view.between(0, 0).start - 1, kNoEvent);
  std::tuple best(true, INT64_MAX, kNoEvent);
  for (const Event& event : trace->events) {
    if (matches[event.name] && event.kind != Kind::Projection)
      best = std::min(
          best, {std::pair(event.start, trace->indexOf(event)) <= after, event.start, trace->indexOf(event)});
  }
  return std::get<2>(best);
}

std::string Timeline::describe(std::uint32_t index) const {
  const Event& event = trace->events[index];
  const std::string& name = trace->texts[event.name];
  std::string text =
      fmt::format("{}\n{}, {} from {:.6f} ms", cutName(name, kLongestWholeName), toString(event.kind),
                  event.unclosed ? "never closed," : lengthOf(event), static_cast<double>(event.start) / 1e6);
  if (event.isGpuWork() && event.detail != 0) text += "\n" + trace->texts[event.detail];
  if (event.isGpuWork() && !trace->operatorCalls.empty()) {
    const auto& calls = trace->operatorCalls;
    if (const OperatorCall& owner = calls[calls[trace->callOfWork[index]].owner];
        owner.kind == OperatorCall::Kind::Operator)
      text += "\noperator " + cutName(trace->texts[owner.name], kLongestName);
  }
  if (event.link == kNoEvent) return text;
  const Event& other = trace->events[event.link];
  if (event.isGpuWork()) {
    text += fmt::format(
        "\nlaunched by {}, {} earlier", trace->texts[other.name],
        formatNanoseconds(static_cast<double>(std::max<std::int64_t>(event.start - other.start, 0))));
    if (const auto ranges = trace->rangesRound(index); !ranges.empty())
      text += ", in " + trace->texts[trace->events[ranges[0]].name].substr(0, kLongestName);
    return text;
  }
  if (event.kind == Kind::Call) return text + "\nlaunches " + trace->labelOf(other).substr(0, kLongestName);
  const Event& projection = event.kind == Kind::Projection ? event : other;
  return text + fmt::format("\n{} on the GPU, from {} launch{}", lengthOf(projection),
                            formatCount(projection.detail), projection.detail == 1 ? "" : "es");
}

}  // namespace ks::ui
