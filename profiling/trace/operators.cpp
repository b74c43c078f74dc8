#include "profiling/trace/operators.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace ks {
namespace {

using Kind = Event::Kind;
using CallKind = OperatorCall::Kind;

constexpr std::string_view kStepPrefix = "ProfilerStep#";

// emit_nvtx writes "aten::mm, seq = 3, op_id = 9, sizes = [[2, 2], [2, 2]]", with any of those fields.
std::string_view withoutNvtxFields(std::string_view name) {
  for (const char* field :
       {", seq =", ", seq=", ", stashed seq", ", op_id =", ", sizes =", ", input_op_ids ="})
    name = name.substr(0, name.find(field));
  return name;
}

// The clocks of CUPTI and of the profiler differ slightly, so a call can stick out of its operator.
std::int64_t middleOf(const Event& event) { return event.start + (event.end - event.start) / 2; }

class OperatorLinker {
 public:
  explicit OperatorLinker(Trace& trace)
      : trace_(trace),
        outer_(trace.events.size(), kNoEvent),
        callOfEvent_(outer_),
        isRecursive_(trace.events.size()) {}

  /// The events are one thread's operators, ranges and launch calls.
  void nest(std::vector<std::uint32_t>& events) {
    const auto timeOf = [](const Event& event) {
      return event.kind == Kind::Call ? middleOf(event) : event.start;
    };
    std::ranges::sort(events, {}, [&](std::uint32_t index) {
      const Event& event = trace_.events[index];
      return std::tuple(timeOf(event), event.kind == Kind::Call, -event.end, event.kind, index);
    });
    std::vector<std::uint32_t> open;
    std::unordered_map<std::uint32_t, int> openByName;
    for (const std::uint32_t index : events) {
      const Event& event = trace_.events[index];
      const bool isCall = event.kind == Kind::Call;
      const std::int64_t reach = timeOf(event) + (isCall ? 0 : 1);
      for (; !open.empty() && trace_.events[open.back()].end < reach; open.pop_back())
        --openByName[nameOf(trace_.events[open.back()])];
      if (!open.empty()) outer_[index] = open.back();
      if (isCall) continue;
      isRecursive_[index] = openByName[nameOf(event)]++ > 0;
      open.push_back(index);
    }
  }

  /// The file's word counts where the launch call is missing, or is filed under another thread.
  void takeNamed(std::uint32_t work, std::uint32_t named) {
    const Event& scope = trace_.events[named];
    if (const std::uint32_t link = trace_.events[work].link; link != kNoEvent) {
      const Event& call = trace_.events[link];
      if (trace_.lanes[call.lane].thread != trace_.lanes[scope.lane].thread &&
          scope.start <= middleOf(call) && middleOf(call) <= scope.end)
        outer_[link] = named;
    } else if (scope.start <= trace_.events[work].start) {
      outer_[work] = named;
    }
  }

  void finish() {
    bool isAnyKnown = false;
    for (const Event& work : trace_.events) {
      if (!work.isGpuWork()) continue;
      const std::uint32_t launch = work.link != kNoEvent ? work.link : trace_.indexOf(work);
      isAnyKnown = isAnyKnown || outer_[launch] != kNoEvent;
      callOfEvent_[trace_.indexOf(work)] = callOfLaunch(launch);
    }
    if (!isAnyKnown) return;
    trace_.callOfWork = std::move(callOfEvent_);
    trace_.operatorCalls = std::move(calls_);
  }

 private:
  std::uint32_t textOf(const std::string& text) {
    const auto [place, isNew] = textIds_.try_emplace(text, trace_.texts.size());
    if (isNew) trace_.texts.push_back(text);
    return place->second;
  }

  std::uint32_t nameOf(const Event& scope) {
    const auto [place, isNew] = names_.try_emplace(scope.name);
    if (isNew) place->second = textOf(std::string(withoutNvtxFields(trace_.texts[scope.name])));
    return place->second;
  }

  std::uint32_t add(CallKind kind, std::uint32_t name, std::uint32_t event, std::uint32_t parent) {
    const auto index = static_cast<std::uint32_t>(calls_.size());
    // A library's own range, such as NCCL's, takes nothing from the operator round it.
    const bool yields = kind == CallKind::Range && parent != kNoEvent &&
                        calls_[calls_[parent].owner].kind == CallKind::Operator;
    calls_.push_back({name, event, parent, yields ? calls_[parent].owner : index, kind, isRecursive_[event]});
    return callOfEvent_[event] = index;
  }

  // Adds it and the calls round it, if they are new.
  std::uint32_t callOfScope(std::uint32_t scope) {
    std::vector<std::uint32_t> missing;
    for (; scope != kNoEvent && callOfEvent_[scope] == kNoEvent; scope = outer_[scope])
      missing.push_back(scope);
    std::uint32_t call = scope == kNoEvent ? kNoEvent : callOfEvent_[scope];
    for (; !missing.empty(); missing.pop_back()) {
      const Event& event = trace_.events[missing.back()];
      const std::uint32_t name = nameOf(event);
      const bool isOperator = event.kind == Kind::Operator ||
                              trace_.texts[name] != trace_.texts[event.name] ||
                              trace_.texts[name].starts_with("aten::");
      call = add(isOperator ? CallKind::Operator : CallKind::Range, name, missing.back(), call);
    }
    return call;
  }

  // `launch` is the launch call, or the work itself if it has none.
  std::uint32_t callOfLaunch(std::uint32_t launch) {
    if (callOfEvent_[launch] != kNoEvent) return callOfEvent_[launch];
    const std::uint32_t parent = callOfScope(outer_[launch]);
    const Event& event = trace_.events[launch];
    // A replay runs none of the operators that were captured.
    if (event.kind == Kind::Graph ||
        (event.kind == Kind::Call && trace_.texts[event.name].find("GraphLaunch") != std::string::npos))
      return add(CallKind::Graph, textOf("(graph launches)"), launch, parent);
    return parent != kNoEvent ? parent : add(CallKind::None, textOf("(no operator)"), launch, kNoEvent);
  }

  Trace& trace_;
  std::vector<std::uint32_t> outer_;  ///< by event: the innermost operator or range round it
  std::vector<std::uint32_t> callOfEvent_;
  std::vector<bool> isRecursive_;
  std::vector<OperatorCall> calls_;
  std::unordered_map<std::uint32_t, std::uint32_t> names_;
  std::unordered_map<std::string, std::uint32_t> textIds_;
};

// The profiler's last step is often empty, and each process of a job marks the same steps.
std::int64_t stepsWithWork(const Trace& trace, const std::vector<const Event*>& steps) {
  if (steps.empty()) return 0;
  std::vector<std::int64_t> launches;
  for (const Event& work : trace.events) {
    if (work.isGpuWork())
      launches.push_back(work.link != kNoEvent ? trace.events[work.link].start : work.start);
  }
  std::ranges::sort(launches);
  std::set<std::string_view> names;
  for (const Event* step : steps) {
    const auto first = std::ranges::lower_bound(launches, step->start);
    if (first != launches.end() && *first < step->end)
      names.insert(withoutNvtxFields(trace.texts[step->name]));
  }
  return std::ssize(names);
}

// The GPU work under one call.
struct CallSums {
  std::int64_t launches = 0, self = 0, total = 0;
};

std::vector<CallSums> sumsByCall(const Trace& trace, TimeSpan span) {
  const auto& calls = trace.operatorCalls;
  std::vector<CallSums> sums(calls.size());
  for (const Lane& lane : trace.lanes) {
    for (std::size_t row = 0; lane.device >= 0 && row + 1 < lane.rows.size(); ++row) {
      for (const Event& work : trace.within(lane, row, span)) {
        const std::int64_t inside = std::min(work.end, span.end) - std::max(work.start, span.start);
        if (!work.isGpuWork() || work.unclosed || (inside == 0 && work.end > work.start)) continue;
        const std::uint32_t call = trace.callOfWork[trace.indexOf(work)];
        ++sums[call].launches;
        addTime(sums[call].total, inside);
        addTime(sums[calls[call].owner].self, inside);
      }
    }
  }
  for (std::size_t i = calls.size(); i-- > 0;) {
    if (calls[i].parent == kNoEvent) continue;
    sums[calls[i].parent].launches += sums[i].launches;
    addTime(sums[calls[i].parent].total, sums[i].total);
  }
  return sums;
}

}  // namespace

NamedOperators namedOperators(const Trace& trace, ExternalIds externalIds) {
  NamedOperators named;
  if (externalIds.empty()) return named;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> operators;
  for (const Event& event : trace.events) {
    if (event.kind == Kind::Operator && event.link != kNoEvent)
      operators.emplace_back(event.link, trace.indexOf(event));
  }
  std::ranges::sort(externalIds);
  std::ranges::sort(operators);
  const auto lookUp = [](const auto& pairs, std::uint32_t key) {
    const auto found = std::ranges::lower_bound(pairs, std::pair(key, 0U));
    return found != pairs.end() && found->first == key ? found->second : kNoEvent;
  };
  for (const Event& work : trace.events) {
    const std::uint32_t scope =
        work.isGpuWork() ? lookUp(operators, lookUp(externalIds, work.link)) : kNoEvent;
    if (scope != kNoEvent) named.emplace_back(trace.indexOf(work), scope);
  }
  return named;
}

void linkOperators(Trace& trace, const std::vector<bool>& lanes, const NamedOperators& named) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<std::uint32_t>> threads;
  std::vector<const Event*> steps;
  bool hasScopes = false;
  for (const Event& event : trace.events) {
    if (!lanes[event.lane] && (event.kind != Kind::Call || event.link == kNoEvent)) continue;
    if (trace.texts[event.name].starts_with(kStepPrefix)) {
      steps.push_back(&event);
      continue;
    }
    hasScopes = hasScopes || lanes[event.lane];
    threads[{trace.lanes[event.lane].process, trace.lanes[event.lane].thread}].push_back(
        trace.indexOf(event));
  }
  trace.steps = stepsWithWork(trace, steps);
  if (!hasScopes) return;
  OperatorLinker linker(trace);
  for (auto& [thread, events] : threads) linker.nest(events);
  for (const auto& [work, scope] : named) {
    if (!trace.texts[trace.events[scope].name].starts_with(kStepPrefix)) linker.takeNamed(work, scope);
  }
  linker.finish();
}

std::vector<OperatorTime> timeByOperator(const Trace& trace, TimeSpan span) {
  if (trace.operatorCalls.empty()) return {};
  const std::vector<CallSums> sums = sumsByCall(trace, span);
  std::unordered_map<std::uint32_t, OperatorTime> byName;
  std::int64_t work = 0;
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sums[i].launches == 0) continue;
    const OperatorCall& call = trace.operatorCalls[i];
    OperatorTime& time = byName.try_emplace(call.name, OperatorTime{call.kind, call.name}).first->second;
    addTime(time.self, sums[i].self);
    addTime(work, sums[i].self);
    if (call.isRecursive) continue;
    ++time.calls;
    time.launches += sums[i].launches;
    addTime(time.total, sums[i].total);
  }
  std::vector<OperatorTime> all;
  for (auto& [name, time] : byName) {
    time.selfShare = static_cast<double>(time.self) / std::max(static_cast<double>(work), 1.0);
    time.totalShare = static_cast<double>(time.total) / std::max(static_cast<double>(work), 1.0);
    all.push_back(time);
  }
  std::ranges::sort(all, {},
                    [](const OperatorTime& time) { return std::tuple(-time.self, -time.total, time.name); });
  return all;
}

}  // namespace ks
