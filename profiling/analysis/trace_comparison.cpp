#include "profiling/analysis/trace_comparison.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "profiling/base/language.h"
#include "profiling/base/text.h"
#include "profiling/supervisor/results.h"
#include "profiling/trace/kernel_name.h"
#include "profiling/trace/readers.h"
#include "profiling/trace/summary.h"

namespace ks {
namespace {

using Entries = std::vector<TraceTotals::Entry>;

// PyTorch and JAX name a copy otherwise than Nsight Systems' reader does, and PyTorch also by its memory.
std::string commonNameOf(const TraceTotals::Entry& entry) {
  constexpr std::array<std::array<const char*, 3>, 4> kDirections{{{"HtoD", "H2D", "Copy, host to device"},
                                                                   {"DtoH", "D2H", "Copy, device to host"},
                                                                   {"DtoD", "D2D", "Copy, device to device"},
                                                                   {"PtoP", "P2P", "Copy, peer to peer"}}};
  const std::string& name = entry.usage.name;
  if (entry.kind == toString(Event::Kind::Fill)) return "Fill";
  if (entry.kind != toString(Event::Kind::Copy)) return name;
  for (const auto& [torch, jax, common] : kDirections) {
    if (name.find(torch) != std::string::npos || name.find(jax) != std::string::npos) return common;
  }
  return name;
}

// Entries that get the same name are added up.
std::vector<UsageChange> pairedByName(const Entries& before, const Entries& after, StepCounts steps,
                                      bool inCommonNames) {
  std::map<std::string, UsageChange> byName;
  const auto add = [&](const Entries& entries, std::int64_t count, auto side) {
    for (const auto& entry : entries) {
      const std::string name = inCommonNames ? commonNameOf(entry) : entry.usage.name;
      UsageChange& change = byName[name];
      change.kind = entry.kind;
      GpuUsage sum = (change.*side).value_or(GpuUsage{name});
      sum.calls += entry.usage.calls / static_cast<double>(count);
      sum.self += entry.usage.self / static_cast<double>(count);
      sum.total += entry.usage.total / static_cast<double>(count);
      change.*side = sum;
    }
  };
  add(before, steps.before, &UsageChange::before);
  add(after, steps.after, &UsageChange::after);
  std::vector<UsageChange> changes;
  for (auto& [name, change] : byName) {
    change.shortName = name;
    changes.push_back(std::move(change));
  }
  return changes;
}

// Profilers spell one kernel's name differently. Only a kernel with exactly one candidate is paired.
void pairOtherSpellings(std::vector<UsageChange>& changes) {
  std::map<std::string, std::vector<UsageChange*>> unpaired;
  for (UsageChange& change : changes) {
    if (change.kind == toString(Event::Kind::Kernel) && !(change.before && change.after))
      unpaired[canonicalKernelName(change.name())].push_back(&change);
  }
  for (auto& [name, found] : unpaired) {
    if (found.size() != 2 || found[0]->before.has_value() == found[1]->before.has_value()) continue;
    if (found[0]->before) std::swap(found[0], found[1]);
    found[0]->before = std::exchange(found[1]->before, std::nullopt);
  }
  std::erase_if(changes, [](const UsageChange& change) { return !change.before && !change.after; });
}

void nameKernelsShortly(std::vector<UsageChange>& changes) {
  std::vector<std::string> names;
  for (const UsageChange& change : changes) {
    if (change.kind == toString(Event::Kind::Kernel)) names.push_back(change.name());
  }
  const auto shortNames = distinctShortNames(names);
  auto next = shortNames.begin();
  for (UsageChange& change : changes) {
    if (change.kind == toString(Event::Kind::Kernel)) change.shortName = *next++;
  }
}

void sortByDifference(std::vector<UsageChange>& changes) {
  std::ranges::stable_sort(changes, std::greater(), [](const UsageChange& change) {
    return std::pair(std::abs(change.difference()), std::abs(change.totalDifference()));
  });
}

// The median, over the kernels that both traces have, of the new number of launches over the old.
double usualRatioOfCalls(const std::vector<UsageChange>& work) {
  std::vector<double> ratios;
  for (const UsageChange& change : work) {
    if (change.kind == toString(Event::Kind::Kernel) && change.before && change.after)
      ratios.push_back(change.after->calls / change.before->calls);
  }
  std::ranges::sort(ratios);
  return ratios.empty() ? 1 : ratios[ratios.size() / 2];
}

std::vector<std::string> warningsOn(const TraceComparison& comparison, bool areStepsGiven) {
  const TraceTotals& before = comparison.before;
  const TraceTotals& after = comparison.after;
  std::vector<std::string> warnings;
  const auto modelsOf = [](const TraceTotals& totals) {
    return fmt::format("{}", fmt::join(std::set(totals.gpus.begin(), totals.gpus.end()), " and "));
  };
  if (!modelsOf(before).empty() && !modelsOf(after).empty() && modelsOf(before) != modelsOf(after))
    warnings.push_back(phrase("The GPU differs: {}, then {}.", modelsOf(before), modelsOf(after)));
  if (before.gpus.size() != after.gpus.size())
    warnings.push_back(phrase("The number of GPUs differs: {}, then {}. Times are summed over them.",
                              before.gpus.size(), after.gpus.size()));
  if (before.format != after.format)
    warnings.push_back(
        phrase("The traces are in different formats, and profilers differ in their overhead."));
  if (before.operators.empty() != after.operators.empty())
    warnings.push_back(phrase("Only one trace has operators or ranges, so only kernels are compared."));
  if (!areStepsGiven && (before.steps == 0) != (after.steps == 0))
    warnings.push_back(phrase("Only one trace marks its steps, so both are compared whole."));
  if (const double ratio = usualRatioOfCalls(comparison.work); std::abs(ratio - 1) > 0.01)
    warnings.push_back(phrase(
        "The new trace launches a typical kernel {:.3g} times as often. If that is because it covers a "
        "different number of steps, give the steps of each.",
        ratio));
  if (std::ranges::none_of(comparison.work, [](const UsageChange& change) {
        return change.kind == toString(Event::Kind::Kernel) && change.before && change.after;
      }))
    warnings.push_back(phrase("The traces have no kernel in common."));
  return warnings;
}

Json usageAsJson(const std::optional<GpuUsage>& usage) {
  if (!usage) return {};
  return {{"name", usage->name},
          {"calls", usage->calls},
          {"self_ns", usage->self},
          {"total_ns", usage->total},
          {"mean_ns", usage->mean()}};
}

Json changesAsJson(const std::vector<UsageChange>& changes) {
  Json all = Json::array();
  for (const UsageChange& change : changes) {
    const auto ratio = change.ratio();
    const char* presence = change.before ? "removed" : "added";
    all.push_back({{"kind", change.kind},
                   {"name", change.name()},
                   {"short_name", change.shortName},
                   {"presence", change.before && change.after ? "both" : presence},
                   {"difference_ns", change.difference()},
                   {"total_difference_ns", change.totalDifference()},
                   {"ratio", ratio ? Json(*ratio) : Json()},
                   {"old", usageAsJson(change.before)},
                   {"new", usageAsJson(change.after)}});
  }
  return all;
}

}  // namespace

std::optional<StepCounts> StepCounts::parse(std::string_view text) {
  if (text.empty()) return {};
  const auto countIn = [&](std::string_view part) {
    std::int64_t count = 0;
    if (std::from_chars(part.begin(), part.end(), count).ptr != part.end() || count < 1)
      throw InputError("--steps is the number of steps in each trace, such as 3,5, not " + excerpt(text));
    return count;
  };
  const auto comma = std::min(text.find(','), text.size());
  return StepCounts{countIn(text.substr(0, comma)), countIn(text.substr(std::min(comma + 1, text.size())))};
}

const std::string& UsageChange::name() const {
  if (after) return after->name;
  return before ? before->name : shortName;
}

double UsageChange::difference() const { return (after ? after->self : 0) - (before ? before->self : 0); }

double UsageChange::totalDifference() const {
  return (after ? after->total : 0) - (before ? before->total : 0);
}

bool UsageChange::isUnchanged() const {
  return before && after && before->calls == after->calls && std::abs(difference()) < 0.5 &&
         std::abs(totalDifference()) < 0.5;
}

std::optional<double> UsageChange::ratio() const {
  if (!before || !after || before->self <= 0) return {};
  return after->self / before->self;
}

TraceTotals::TraceTotals(const Trace& trace) : file(trace.file), format(trace.format), steps(trace.steps) {
  if (trace.gpus.empty())
    throw InputError(file.string() + " has no GPU work to compare: no kernel, copy or fill");
  for (const auto& [id, gpu] : trace.gpus) gpus.push_back(gpu.title);
  const TraceSummary summary = summarise(trace, trace.extent);
  const auto usageOf = [&](std::uint32_t name, std::int64_t calls, std::int64_t self, std::int64_t total) {
    return GpuUsage{trace.texts[name], static_cast<double>(calls), static_cast<double>(self),
                    static_cast<double>(total)};
  };
  for (const Tally& tally : summary.tallies) {
    if (!tally.isGpuWork()) continue;
    work.push_back({toString(tally.kind), usageOf(tally.name, tally.count, tally.total, tally.total)});
    gpuTime += static_cast<double>(tally.total);
  }
  for (const OperatorTime& time : summary.operators)
    operators.push_back({toString(time.kind), usageOf(time.name, time.calls, time.self, time.total)});
}

TraceComparison compareTraces(const TraceTotals& before, const TraceTotals& after,
                              std::optional<StepCounts> steps) {
  const bool areMarked = before.steps > 0 && after.steps > 0;
  TraceComparison comparison{
      before, after, steps.value_or(areMarked ? StepCounts{before.steps, after.steps} : StepCounts())};
  comparison.work = pairedByName(before.work, after.work, comparison.steps, before.format != after.format);
  pairOtherSpellings(comparison.work);
  nameKernelsShortly(comparison.work);
  sortByDifference(comparison.work);
  if (!before.operators.empty() && !after.operators.empty())
    comparison.operators = pairedByName(before.operators, after.operators, comparison.steps, false);
  sortByDifference(comparison.operators);
  comparison.warnings = warningsOn(comparison, steps.has_value());
  return comparison;
}

bool areTraces(const std::filesystem::path& before, const std::filesystem::path& after) {
  const bool isFirst = beginsAsTrace(before);
  if (!isFirst && !beginsAsTrace(after)) return false;
  const auto& other = isFirst ? after : before;
  if (!isRunFolder(other) && other.filename() != "run.json" && !isResultsFile(other)) return true;
  const std::filesystem::path recording = recordingOf(loadResults(other));
  throw InputError(fmt::format("{} is a trace and {} is a run; give two traces or two runs{}",
                               (isFirst ? before : after).string(), other.string(),
                               recording.empty() ? "" : ". The run's own trace is " + recording.string()));
}

Json toJson(const TraceComparison& comparison) {
  const auto sideOf = [](const TraceTotals& totals, std::int64_t steps, double time) {
    return Json{{"file", totals.file.string()},
                {"format", totals.format},
                {"gpus", totals.gpus},
                {"marked_steps", totals.steps > 0 ? Json(totals.steps) : Json()},
                {"steps", steps},
                {"gpu_ns", time}};
  };
  return {{"old", sideOf(comparison.before, comparison.steps.before, comparison.oldTime())},
          {"new", sideOf(comparison.after, comparison.steps.after, comparison.newTime())},
          {"difference_ns", comparison.newTime() - comparison.oldTime()},
          {"warnings", comparison.warnings},
          {"kernels", changesAsJson(comparison.work)},
          {"operators", changesAsJson(comparison.operators)}};
}

}  // namespace ks
