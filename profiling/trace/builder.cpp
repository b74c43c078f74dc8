#include "profiling/trace/builder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "profiling/model/wording.h"
#include "profiling/trace/kernel_name.h"
#include "profiling/trace/launches.h"
#include "profiling/trace/rows.h"

namespace ks {
namespace {

using Kind = Event::Kind;

// So that the difference of any two times fits. It is the year 2116, for a clock that counts from 1970.
constexpr std::int64_t kLatest = INT64_MAX / 2;
constexpr std::size_t kMaxLanes = 1U << 22U;
constexpr std::array kSortTitles{"Ranges", "Start/end ranges", "Ranges across threads",
                                 "Marks",  "Operators",        "API calls"};

std::string cleaned(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  const bool isAscii = std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
  return isAscii ? text : Json::parse(dump(text)).get<std::string>();
}

}  // namespace

std::uint32_t TraceBuilder::text(std::string_view bytes) {
  if (const auto known = textIds_.find(bytes); known != textIds_.end()) return known->second;
  const auto id = static_cast<std::uint32_t>(raw_.size());
  return textIds_[raw_.emplace_back(bytes)] = id;
}

std::uint32_t TraceBuilder::describe(const WorkShape& shape) {
  const auto [place, isNew] = details_.try_emplace(shape);
  if (!isNew) return place->second;
  std::vector<std::string> parts;
  if (shape.grid[0] > 0)
    parts.push_back(
        fmt::format("grid {}, block {}", fmt::join(shape.grid, "×"), fmt::join(shape.block, "×")));
  if (shape.registers > 0) parts.push_back(fmt::format("{} registers", shape.registers));
  if (shape.sharedBytes > 0) parts.push_back(formatBytes(shape.sharedBytes) + " shared");
  if (shape.bytes > 0) parts.push_back(formatBytes(shape.bytes));
  return place->second = text(fmt::format("{}", fmt::join(parts, ", ")));
}

std::uint32_t TraceBuilder::laneOf(const LaneKey& key, const Lane& fresh) {
  const auto [place, isNew] = laneIds_.try_emplace(key, trace.lanes.size());
  if (isNew) trace.lanes.push_back(fresh);
  if (trace.lanes.size() > kMaxLanes) throw InputError("it has millions of threads, and must be damaged");
  return place->second;
}

std::uint32_t TraceBuilder::threadLane(ThreadId thread, Sort sort, std::uint32_t domain) {
  return laneOf({1, thread.process, thread.thread, static_cast<int>(sort), domain},
                {{}, {}, thread.process, thread.thread, -1, {}});
}

std::uint32_t TraceBuilder::streamLane(std::int64_t process, int device, std::int64_t stream) {
  device = std::max(device, 0);
  return laneOf({0, device, 0, process, stream}, {{}, {}, process, stream, device, {}});
}

void TraceBuilder::add(Event event) {
  if (std::min(event.start, event.end) < -kLatest || std::max(event.start, event.end) > kLatest)
    throw InputError("an event's time is out of range, so the trace is damaged");
  event.end = std::max(event.end, event.start);
  if (event.kind == Kind::Range && !event.unclosed) ++trace.closedRanges;
  trace.events.push_back(event);
}

void TraceBuilder::startAtZero() {
  if (trace.events.empty()) return;
  const std::int64_t origin = std::ranges::min(trace.events, {}, &Event::start).start;
  for (Event& event : trace.events) {
    event.start -= origin;
    event.end -= origin;
  }
}

// Some versions of nsys give a range that was never closed no length, far past all else.
void TraceBuilder::settleEnds() {
  const auto isSuspect = [](const Event& event) {
    return event.kind == Kind::Range && !event.unclosed && event.start == event.end;
  };
  TimeSpan& extent = trace.extent = {INT64_MAX, INT64_MIN};
  for (const Event& event : trace.events) {
    if (!isSuspect(event)) extent = {std::min(extent.start, event.start), std::max(extent.end, event.end)};
  }
  if (extent.start > extent.end) extent = {};
  constexpr std::int64_t kNear = 1'000'000'000;
  std::int64_t unclosed = std::ssize(trace.events);
  std::erase_if(trace.events, [&](const Event& event) {
    return isSuspect(event) && (event.start - kNear > extent.end || event.start + kNear < extent.start);
  });
  unclosed -= std::ssize(trace.events);
  std::int64_t lastOfRanges = extent.start;
  for (const Event& event : trace.events) {
    extent = {std::min(extent.start, event.start), std::max(extent.end, event.end)};
    if (event.kind == Kind::Range) lastOfRanges = std::max(lastOfRanges, event.end);
  }
  for (Event& event : trace.events) {
    if (!event.unclosed) continue;
    event.end = event.kind == Kind::Range ? lastOfRanges : extent.end;  // as nsys takes it
    ++unclosed;
  }
  if (unclosed > 0)
    trace.notes.push_back(fmt::format("Ranges that were never closed: {}.", formatCount(unclosed)));
}

void TraceBuilder::addProjections() {
  std::vector<bool> projects(trace.lanes.size());
  for (const auto& [key, lane] : laneIds_)
    projects[lane] = key[0] == 1 && key[3] <= static_cast<int>(Sort::Started);
  const std::size_t first = trace.events.size();
  for (auto [event, device] : projectRanges(trace, projects)) {
    const Lane& from = trace.lanes[trace.events[event.link].lane];
    event.lane =
        laneOf({0, device, 1, from.process, from.thread}, {{}, {}, from.process, from.thread, device, {}});
    trace.events.push_back(event);
  }
  arrangeInRows(trace, first);
  for (std::size_t i = first; i < trace.events.size(); ++i) trace.events[trace.events[i].link].link = i;
}

// Python's frames have a domain, and are no operators. Ranges that start and end need not nest.
void TraceBuilder::addOperators(const NamedOperators& named) {
  std::vector<bool> nesting(trace.lanes.size());
  for (const auto& [key, lane] : laneIds_) {
    const auto sort = static_cast<Sort>(key[0] == 1 ? key[3] : static_cast<int>(Sort::Calls));
    nesting[lane] = sort == Sort::Pushed || (sort == Sort::Operators && key[4] == 0);
  }
  linkOperators(trace, nesting, named);
}

void TraceBuilder::nameKernels() {
  for (const Event& event : trace.events) {
    if (event.kind == Kind::Kernel) trace.shortNames.try_emplace(event.name);
  }
  std::vector<std::string> names;
  names.reserve(trace.shortNames.size());
  for (const auto& [whole, brief] : trace.shortNames) names.push_back(trace.texts[whole]);
  auto next = static_cast<std::uint32_t>(trace.texts.size());
  for (auto& [whole, brief] : trace.shortNames) brief = next++;
  std::ranges::move(distinctShortNames(names), std::back_inserter(trace.texts));
}

void TraceBuilder::nameLanes() {
  std::set<std::int64_t> processes;
  for (const Lane& lane : trace.lanes) processes.insert(lane.process);
  for (const auto& [key, index] : laneIds_) {
    Lane& lane = trace.lanes[index];
    if (lane.rows.empty()) continue;
    trace.order.push_back(index);
    const std::string process = processes.size() > 1 ? fmt::format(", process {}", lane.process) : "";
    if (lane.device >= 0) {
      const std::string& name = trace.texts[gpuNames_[lane.device]];
      lane.owner = fmt::format("GPU {}{}{}{}", lane.device, name.empty() ? "" : ": ", name, process);
      lane.title = fmt::format("{} {}", key[2] == 0 ? "Stream" : "Ranges,", lane.thread);
    } else {
      const std::string& name = trace.texts[threadNames_[{lane.process, lane.thread}]];
      lane.owner = fmt::format("Thread {}{}{}{}", lane.thread, name.empty() ? "" : ": ", name, process);
      lane.title = key[4] != 0 ? trace.texts[key[4]] : kSortTitles.at(key[3]);
    }
  }
}

void TraceBuilder::noteGpus() {
  std::map<int, std::vector<TimeSpan>> work;
  std::int64_t graphs = 0;
  for (const Event& event : trace.events) {
    if (event.isGpuWork()) work[trace.lanes[event.lane].device].push_back({event.start, event.end});
    if (event.kind == Kind::Graph) ++graphs;
  }
  for (auto& [device, spans] : work)
    trace.gpus.emplace(device, Trace::Gpu{trace.texts[gpuNames_[device]], BusyTime(std::move(spans))});
  if (work.empty())
    trace.notes.insert(trace.notes.begin(), "This trace has no GPU work: no kernel, copy or fill.");
  if (graphs > 0)
    trace.notes.push_back(
        fmt::format("Graph launches that were recorded whole: {}. To see their kernels, record with "
                    "--cuda-graph-trace=node.",
                    formatCount(graphs)));
}

Trace TraceBuilder::finish(const Progress& progress) && {
  const auto reached = [&](double share) {
    if (progress) progress(share);
  };
  textIds_ = {};
  for (; !raw_.empty(); raw_.pop_front()) trace.texts.push_back(cleaned(std::move(raw_.front())));
  settleEnds();
  reached(0.1);
  arrangeInRows(trace, 0);
  reached(0.5);
  const NamedOperators named = namedOperators(trace, std::move(externalIds_));
  linkLaunches(trace);
  reached(0.6);
  addOperators(named);
  reached(0.8);
  addProjections();
  reached(0.9);
  nameKernels();
  nameLanes();
  noteGpus();
  return std::move(trace);
}

}  // namespace ks
