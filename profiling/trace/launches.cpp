#include "profiling/trace/launches.h"

#include <algorithm>
#include <utility>

namespace ks {
namespace {

using Kind = Event::Kind;

struct Launch {
  TimeSpan call, work;
  std::uint32_t event;
  int device;
};

using Launches = std::map<std::pair<std::int64_t, std::int64_t>, std::vector<Launch>>;

// By process and thread, in the order of their calls. A graph's kernels are one launch.
Launches launchesOf(const Trace& trace) {
  Launches all;
  for (const Event& work : trace.events) {
    if (!work.isGpuWork() || work.kind == Kind::Graph || work.link == kNoEvent) continue;
    const Event& call = trace.events[work.link];
    const Lane& lane = trace.lanes[call.lane];
    all[{lane.process, lane.thread}].push_back(
        {{call.start, call.end}, {work.start, work.end}, work.link, trace.lanes[work.lane].device});
  }
  for (auto& [thread, launches] : all) {
    std::ranges::sort(launches, {}, [](const Launch& each) {
      return std::tuple(each.call.start, each.event, each.work.start);
    });
    std::size_t kept = 0;
    for (const Launch& launch : launches) {
      if (kept == 0 || launches[kept - 1].event != launch.event) launches[kept++] = launch;
      launches[kept - 1].work.end = std::max(launches[kept - 1].work.end, launch.work.end);
    }
    launches.resize(kept);
  }
  return all;
}

}  // namespace

void linkLaunches(Trace& trace) {
  struct Call {
    std::pair<std::int64_t, std::uint32_t> key;
    std::uint32_t event;
  };
  std::vector<Call> calls;
  for (Event& event : trace.events) {
    if (event.isGpuWork()) continue;
    if (const auto id = std::exchange(event.link, kNoEvent); event.kind == Kind::Call && id != kNoEvent)
      calls.push_back({{trace.lanes[event.lane].process, id}, trace.indexOf(event)});
  }
  // A runtime call and the driver's inside it can share an id. The inner one lies in a later row.
  std::ranges::sort(calls, [](const Call& a, const Call& b) {
    return std::tie(a.key, b.event) < std::tie(b.key, a.event);
  });
  for (Event& work : trace.events) {
    if (!work.isGpuWork()) continue;
    const std::pair key(trace.lanes[work.lane].process, work.link);
    const auto call = std::ranges::lower_bound(calls, key, {}, &Call::key);
    work.link = call != calls.end() && call->key == key ? call->event : kNoEvent;
    if (work.link == kNoEvent) continue;
    auto& first = trace.events[work.link].link;
    if (first == kNoEvent || work.start < trace.events[first].start) first = trace.indexOf(work);
  }
}

std::vector<Projected> projectRanges(const Trace& trace, const std::vector<bool>& lanes) {
  const Launches all = launchesOf(trace);
  std::vector<Projected> projections;
  for (const Event& range : trace.events) {
    if (!lanes[range.lane]) continue;
    const auto own = all.find({trace.lanes[range.lane].process, trace.lanes[range.lane].thread});
    if (own == all.end()) continue;
    Event event{.start = INT64_MAX,
                .end = INT64_MIN,
                .name = range.name,
                .link = trace.indexOf(range),
                .kind = Kind::Projection};
    int device = 0;
    for (auto launch = std::ranges::lower_bound(own->second, range.start, {},
                                                [](const Launch& each) { return each.call.start; });
         launch != own->second.end() && launch->call.start <= range.end; ++launch) {
      if (launch->call.end > range.end) continue;
      if (launch->work.start < event.start) device = launch->device;
      event.start = std::min(event.start, launch->work.start);
      event.end = std::max(event.end, launch->work.end);
      ++event.detail;
    }
    if (event.detail > 0) projections.push_back({event, device});
  }
  return projections;
}

}  // namespace ks
