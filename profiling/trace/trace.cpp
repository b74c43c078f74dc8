#include "profiling/trace/trace.h"

#include <algorithm>
#include <array>

namespace ks {

const char* toString(Event::Kind kind) {
  constexpr std::array kNames{"range",  "mark", "operator", "call", "projection",
                              "kernel", "copy", "fill",     "graph"};
  return kNames.at(static_cast<std::size_t>(kind));
}

const char* toString(OperatorCall::Kind kind) {
  return std::array{"operator", "range", "graph", "none"}.at(static_cast<std::size_t>(kind));
}

BusyTime::BusyTime(std::vector<TimeSpan> work) {
  std::ranges::sort(work, {}, &TimeSpan::start);
  for (const TimeSpan& span : work) {
    if (!spans_.empty() && span.start <= spans_.back().end) {
      spans_.back().end = std::max(spans_.back().end, span.end);
    } else {
      sums_.push_back(spans_.empty() ? 0 : sums_.back() + spans_.back().length());
      spans_.push_back(span);
    }
  }
}

std::int64_t BusyTime::busyBefore(std::int64_t time) const {
  const auto begun = std::ranges::upper_bound(spans_, time, {}, &TimeSpan::start) - spans_.begin();
  if (begun == 0) return 0;
  return sums_[begun - 1] + std::min(time, spans_[begun - 1].end) - spans_[begun - 1].start;
}

std::int64_t BusyTime::idleWithin(TimeSpan span) const {
  return span.length() - (busyBefore(span.end) - busyBefore(span.start));
}

std::int64_t BusyTime::idleSince(std::int64_t start) const {
  const auto next = std::ranges::lower_bound(spans_, start, {}, &TimeSpan::start);
  return next == spans_.begin() ? start : std::min(start, std::prev(next)->end);
}

const std::string& Trace::labelOf(Event::Kind kind, std::uint32_t name) const {
  const auto found = kind == Event::Kind::Kernel ? shortNames.find(name) : shortNames.end();
  return texts[found != shortNames.end() ? found->second : name];
}

std::span<const Event> Trace::within(const Lane& lane, std::size_t row, TimeSpan span) const {
  const auto all = std::span(events).subspan(lane.rows[row], lane.rows[row + 1] - lane.rows[row]);
  const auto first = std::ranges::lower_bound(all, span.start, {}, &Event::end);
  return {first, std::ranges::upper_bound(first, all.end(), span.end, {}, &Event::start)};
}

std::vector<std::uint32_t> Trace::rangesRound(std::uint32_t event) const {
  if (events[event].isGpuWork() || events[event].kind == Event::Kind::Projection) event = events[event].link;
  if (event == kNoEvent) return {};
  const Event& inner = events[event];
  const Lane& home = lanes[inner.lane];
  std::vector<std::uint32_t> ranges;
  for (const Lane& lane : lanes) {
    if (lane.device >= 0 || lane.process != home.process || lane.thread != home.thread) continue;
    for (std::size_t row = 0; row + 1 < lane.rows.size(); ++row) {
      for (const Event& outer : within(lane, row, {inner.start, inner.start})) {
        if (outer.kind == Event::Kind::Range && outer.end >= inner.end) ranges.push_back(indexOf(outer));
      }
    }
  }
  std::ranges::sort(ranges, {}, [&](std::uint32_t range) {
    return std::pair(events[range].end - events[range].start, range != event);
  });
  return ranges;
}

}  // namespace ks
