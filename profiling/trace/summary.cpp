#include "profiling/trace/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "profiling/base/language.h"
#include "profiling/model/statistics.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

using Kind = Event::Kind;

void addTo(std::optional<std::int64_t>& sum, std::int64_t more) {
  std::int64_t total = sum.value_or(0);
  addTime(total, more);
  sum = total;
}

class Counter {
 public:
  Counter(const Trace& trace, TimeSpan span) : trace_(trace), span_(span) {
    for (const auto index : trace.order) {
      if (const Lane& lane = trace.lanes[index]; lane.device >= 0)
        gpuOfProcess_.try_emplace(lane.process, lane.device);
    }
  }

  void count(const Event& event) {
    const TimeSpan inside{std::max(event.start, span_.start), std::min(event.end, span_.end)};
    if (event.kind == Kind::Projection || event.kind == Kind::Mark || event.unclosed ||
        (inside.length() == 0 && event.end > event.start))
      return;
    if (event.kind == Kind::Range && event.start < span_.start && event.end > span_.end) return;
    auto& [tally, lengths] =
        entries_[std::uint64_t{event.name} << 8U | static_cast<std::uint64_t>(event.kind)];
    tally.kind = event.kind;
    tally.name = event.name;
    ++tally.count;
    addTime(tally.total, inside.length());
    lengths.push_back(static_cast<double>(event.end - event.start));
    const Lane* lane = &trace_.lanes[event.lane];
    if (event.kind == Kind::Range && event.link != kNoEvent) {
      const Event& projection = trace_.events[event.link];
      lane = &trace_.lanes[projection.lane];
      addTo(tally.onGpu, projection.end - projection.start);
    }
    if (lane->device < 0 && !gpuOfProcess_.contains(lane->process)) return;
    const BusyTime& busy =
        trace_.gpus.at(lane->device >= 0 ? lane->device : gpuOfProcess_.at(lane->process)).busy;
    addTo(tally.gpuIdle, event.isGpuWork() ? inside.start - std::max(busy.idleSince(event.start), span_.start)
                                           : busy.idleWithin(inside));
  }

  std::vector<Tally> tallies() {
    std::vector<Tally> all;
    std::int64_t work = 0;
    for (auto& [key, entry] : entries_) {
      entry.tally.median = quantile(entry.lengths, 0.5);
      if (entry.tally.isGpuWork()) addTime(work, entry.tally.total);
      all.push_back(entry.tally);
    }
    for (Tally& tally : all)
      tally.share = static_cast<double>(tally.total) /
                    static_cast<double>(std::max<std::int64_t>(tally.isGpuWork() ? work : span_.length(), 1));
    std::ranges::sort(all, {},
                      [](const Tally& tally) { return std::tuple(-tally.total, tally.kind, tally.name); });
    return all;
  }

 private:
  struct Entry {
    Tally tally;
    std::vector<double> lengths;
  };

  const Trace& trace_;
  TimeSpan span_;
  std::map<std::int64_t, int> gpuOfProcess_;
  std::unordered_map<std::uint64_t, Entry> entries_;
};

std::int64_t sumOver(const std::vector<Tally>& tallies, Kind kind, std::int64_t Tally::* part) {
  std::int64_t sum = 0;
  for (const Tally& tally : tallies) addTime(sum, tally.kind == kind ? tally.*part : 0);
  return sum;
}

}  // namespace

std::int64_t TraceSummary::countOf(Kind kind) const { return sumOver(tallies, kind, &Tally::count); }
std::int64_t TraceSummary::totalOf(Kind kind) const { return sumOver(tallies, kind, &Tally::total); }

TraceSummary summarise(const Trace& trace, TimeSpan span, const Progress& progress) {
  constexpr std::uint32_t kEventsPerReport = 1U << 16U;
  Counter counter(trace, span);
  for (const Lane& lane : trace.lanes) {
    for (std::size_t row = 0; row + 1 < lane.rows.size(); ++row) {
      for (const Event& event : trace.within(lane, row, span)) {
        if (progress && trace.indexOf(event) % kEventsPerReport == 0)
          progress(trace.indexOf(event) / static_cast<double>(trace.events.size()));
        counter.count(event);
      }
    }
  }
  TraceSummary summary{span, counter.tallies(), timeByOperator(trace, span), {}};
  for (const auto& [device, gpu] : trace.gpus) summary.idleByGpu[device] = gpu.busy.idleWithin(span);
  return summary;
}

std::string formatNanoseconds(double nanoseconds) {
  return nanoseconds < 999.5 ? fmt::format("{:.0f} ns", nanoseconds) : formatTime(nanoseconds / 1e6);
}

std::string describe(const TraceSummary& summary) {
  const auto length = static_cast<double>(summary.span.length());
  std::string text = formatNanoseconds(length);
  if (summary.idleByGpu.empty()) return text;
  const std::int64_t kernels = summary.countOf(Kind::Kernel);
  const std::string busy = formatNanoseconds(static_cast<double>(summary.totalOf(Kind::Kernel)));
  text += kernels == 1 ? phrase(", with 1 kernel for {}", busy)
                       : phrase(", with {} kernels for {}", formatCount(kernels), busy);
  for (const auto& [device, idle] : summary.idleByGpu)
    text += phrase("; GPU {} is idle for {:.1f}%", device,
                   std::floor(1000 * static_cast<double>(idle) / std::max(length, 1.0)) / 10);
  return text;
}

std::vector<std::string> cellsOf(const Trace& trace, const Tally& tally) {
  const auto time = [](std::optional<std::int64_t> nanoseconds) {
    return nanoseconds ? formatNanoseconds(static_cast<double>(*nanoseconds)) : "";
  };
  return {toString(tally.kind),
          formatCount(tally.count),
          time(tally.total),
          formatNanoseconds(tally.median),
          fmt::format("{:.1f}%", 100 * tally.share),
          time(tally.gpuIdle),
          time(tally.onGpu),
          trace.labelOf(tally.kind, tally.name)};
}

}  // namespace ks
