#include "profiling/trace/rows.h"

#include <algorithm>
#include <numeric>
#include <queue>

namespace ks {
namespace {

template <class T>
using LeastFirst = std::priority_queue<T, std::vector<T>, std::greater<>>;

// Returns where each row begins, and where the last ends.
std::vector<std::uint32_t> arrange(std::span<Event> lane) {
  LeastFirst<std::pair<std::int64_t, std::uint32_t>> takenUntil;
  LeastFirst<std::uint32_t> free;
  std::vector<std::uint32_t> rowOf;
  std::vector<std::uint32_t> starts{0};
  for (const Event& event : lane) {
    for (; !takenUntil.empty() && takenUntil.top().first <= event.start; takenUntil.pop())
      free.push(takenUntil.top().second);
    if (free.empty()) {
      free.push(starts.size() - 1);
      starts.push_back(0);
    }
    rowOf.push_back(free.top());
    ++starts[free.top() + 1];
    takenUntil.emplace(event.end, free.top());
    free.pop();
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  if (starts.size() == 2) return starts;
  const std::vector<Event> byTime(lane.begin(), lane.end());
  auto next = starts;
  for (std::size_t i = 0; i < byTime.size(); ++i) lane[next[rowOf[i]]++] = byTime[i];
  return starts;
}

}  // namespace

void arrangeInRows(Trace& trace, std::size_t first) {
  auto rest = std::span(trace.events).subspan(first);
  // Of two projections with one span, the outer range comes first among the events.
  std::ranges::sort(rest, [](const Event& a, const Event& b) {
    if (a.lane != b.lane) return a.lane < b.lane;
    return std::tie(a.start, b.end, a.link) < std::tie(b.start, a.end, b.link);
  });
  while (!rest.empty()) {
    const auto count =
        std::ranges::partition_point(rest, [&](const Event& event) { return event.lane == rest[0].lane; }) -
        rest.begin();
    auto& rows = trace.lanes[rest[0].lane].rows;
    rows = arrange(rest.first(count));
    for (auto& start : rows) start += trace.indexOf(rest[0]);
    rest = rest.subspan(count);
  }
}

}  // namespace ks
