#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>
#include "kernels/core/error.h"
#include "profiling/analysis/answer.h"
#include "profiling/analysis/evidence.h"
#include "profiling/base/process.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/model/wording.h"
#include "profiling/report/bar_charts.h"
#include "profiling/report/case_tables.h"
#include "profiling/report/counter_tables.h"
#include "profiling/report/report_parts.h"
#include "profiling/report/sample_charts.h"

namespace ks {
namespace {

using Texts = std::vector<std::string>;

// So that a long sweep still makes a report that can be mailed.
constexpr std::size_t kMaxPictured = 12;

bool failed(const Case& row) { return isFailure(row.judgement.verdict); }
std::string firstLine(const std::string& text) { return text.substr(0, text.find('\n')); }

void addTable(Report::Section& section, Table table) {
  if (!table.rows.empty()) section.blocks.emplace_back(std::move(table));
}

Report::Text verdictOn(const Run& run) {
  const auto count = [&](auto which) { return std::ranges::count_if(run.cases, which); };
  const auto failures = count(failed);
  const auto timed = count(std::mem_fn(&Case::isImported));
  const auto right = count([](const Case& row) { return isRight(row.judgement.verdict); });
  Texts parts;
  for (const auto& [number, what] : {std::pair(failures, "failed"),
                                     {right, "right"},
                                     {timed, "timed but not checked"},
                                     {std::ssize(run.cases) - failures - right - timed, "skipped"}}) {
    if (number > 0) parts.push_back(fmt::format("{} {}", number, what));
  }
  const bool complete = run.isComplete();
  return {fmt::format("{} case{}{}{}.{}", run.cases.size(), run.cases.size() == 1 ? "" : "s",
                      parts.empty() ? "" : ": ", fmt::join(parts, ", "),
                      complete ? "" : " The run is not complete."),
          failures > 0 ? Tone::Bad : (right > 0 && complete ? Tone::Good : Tone::Plain)};
}

Report::Section verdicts(const Run& run) {
  Report::Section section{"Verdicts"};
  std::vector<Case> shown;
  std::map<std::string, std::set<std::string>> skippedByReason;
  for (const Case& row : run.cases) {
    if (row.judgement.verdict == Verdict::Skipped && row.headline() == nullptr) {
      skippedByReason[firstLine(row.judgement.reason)].insert(row.variant);
      continue;
    }
    shown.push_back(row);
    if (failed(row))
      section.blocks.emplace_back(
          Report::Text{titleOfProblem(run, row) + ": " + answerFor(run, row).sentence, Tone::Bad});
    if (row.replay) section.blocks.emplace_back(Report::Command{replayCommand(row, run.folder)});
  }
  using enum case_column::Id;
  addTable(section, caseTable(run, shown,
                              {kOp, kProblem, kVariant, kDevice, kVerdict, kMedian, kMode, kWarm, kSpeedup}));
  for (const auto& [reason, variants] : skippedByReason)
    section.blocks.emplace_back(
        Report::Text{fmt::format("Skipped: {} ({}).", fmt::join(variants, ", "), reason), Tone::Muted});
  return section;
}

// The user's kernels, or else the kernel that the problem's notes are about.
void addGpuWork(Report::Section& section, std::span<const Case> group) {
  for (const Case& row : group) {
    if (row.gpuWork.empty() || (!row.build && &row != &mostTellingOf(group))) continue;
    section.blocks.emplace_back(
        Report::Text{"What one call of " + row.variant + " runs on the GPU:", Tone::Muted});
    addTable(section, gpuWorkTable(row));
  }
}

Report::Section timings(const Run& run) {
  Report::Section section{"Timings"};
  std::set<std::string> swept;
  for (const auto group : groupsOf(run.cases)) {
    if (std::ranges::none_of(group, std::mem_fn(&Case::headline))) continue;
    const Case& first = group.front();
    for (const Sweep& sweep :
         swept.insert(first.op).second ? sweepsThrough(run, first) : std::vector<Sweep>()) {
      section.blocks.emplace_back(sweepChart(first.op + ": time against " + sweep.parameter, sweep));
      if (!sweep.onGpu.empty() && !crossoverOf(sweep).sentence.empty())
        section.blocks.emplace_back(Report::Text{crossoverOf(sweep).sentence});
    }
    section.blocks.emplace_back(variantsChart(titleOfProblem(run, first), {run, mostTellingOf(group)}));
    addTable(section, measurementTable(group));
    addTable(section, stageTable(group));
    Texts notes = describeBestBuilds(group, first.group);
    if (first.isReference() && first.workload.empty())
      notes.insert(notes.begin(), toString(first.params) + ".");
    if (const Case& row = mostTellingOf(group); row.warm() != nullptr)
      notes.insert(notes.end(), {row.variant + ": " + explainModes(row), describeGpuState(row)});
    if (!notes.empty())
      section.blocks.emplace_back(Report::Text{fmt::format("{}", fmt::join(notes, " ")), Tone::Muted});
    addGpuWork(section, group);
  }
  return section;
}

void addDiagnosis(Report::Section& section, const Run& run, const Case& row, bool withCounters) {
  if (!row.counters) return;
  const CaseCounters& counters = *row.counters;
  section.blocks.emplace_back(Report::Heading{
      run.manifest.isImported() ? row.variant : titleOfProblem(run, row) + ": " + row.variant});
  if (!counters.isMeasured)
    section.blocks.emplace_back(Report::Text{
        "There were no hardware counters, so this comes from its launches and its SASS.", Tone::Muted});
  for (const Bottleneck& bottleneck : row.diagnosis)
    section.blocks.emplace_back(Report::Text{describe(bottleneck).text()});
  addTable(section, hotLineTable(row));
  if (counters.kernels.size() > 1) addTable(section, kernelCounterTable(row));
  if (withCounters) addTable(section, counterTable({run, row}));
}

Report::Section diagnoses(const Run& run) {
  Report::Section section{"Diagnosis"};
  for (const auto group : groupsOf(run.cases)) {
    for (const Case& row : group)
      addDiagnosis(section, run, row, row.build || row.isImported() || &row == &mostTellingOf(group));
  }
  return section;
}

// Every failure that has an output, then one kernel of each op.
Report::Section results(const Run& run, const Illustrator& illustrate) {
  std::vector<const Case*> chosen;
  for (const Case& row : run.cases) {
    if (failed(row)) chosen.push_back(&row);
  }
  for (const auto group : groupsOf(run.cases)) {
    if (std::ranges::none_of(
            chosen, [&](const Case* row) { return row->op == group[0].op && !row->outputs.empty(); }))
      chosen.push_back(&mostTellingOf(group));
  }
  std::erase_if(chosen,
                [&](const Case* row) { return !illustrate || row->outputs.empty() || row->view.empty(); });
  Report::Section section{"Results"};
  for (const Case* row : std::span(chosen).first(std::min(chosen.size(), kMaxPictured))) {
    section.blocks.emplace_back(Report::Heading{
        fmt::format("{}: {}, {}", titleOfProblem(run, *row), row->variant, describeVerdict(*row))});
    try {
      section.blocks.emplace_back(illustrate(run, *row));
    } catch (const InputError& error) {
      section.blocks.emplace_back(
          Report::Text{std::string("There is no picture: ") + error.what(), Tone::Muted});
    }
    Texts notes{describeDegenerate(*row), firstLine(row->judgement.reason), formatMetrics(*row)};
    std::erase(notes, "");
    if (!notes.empty())
      section.blocks.emplace_back(Report::Text{fmt::format("{}", fmt::join(notes, " · ")), Tone::Muted});
  }
  return section;
}

Report::Section method(const Run& run) {
  Report::Section section{"Method"};
  const auto say = [&](bool applies, const char* text) {
    if (applies) section.blocks.emplace_back(Report::Text{text});
  };
  const auto uses = [&](const char* name) {
    return std::ranges::any_of(run.cases, [&](const Case& row) { return row.series(name) != nullptr; });
  };
  const Origin origin = run.manifest.origin;
  say(origin == Origin::Nvbench,
      "Times are nvbench's cold means. Their spreads follow from its standard deviations, as if the samples "
      "were normal.");
  say(origin == Origin::GoogleBenchmark,
      "Times are the medians of Google Benchmark's repetitions, in real or manual time. Where the file has "
      "only aggregates, they are its means.");
  say(origin == Origin::NsightCompute, "Each time is that of one launch, as Nsight Compute measured it.");
  say(run.manifest.request.ncu,
      "Counters come from one more call under Nsight Compute, after all timing, with the clocks left alone "
      "and the caches flushed before each kernel.");
  say(origin == Origin::KernelScope,
      "Each variant is checked against the libtorch reference. Identical means the same bits, and equivalent "
      "means within the tolerance, or another valid side of a tie. Only a right answer is timed. A problem's "
      "variants take turns in random order, until their medians are known or their time is up.");
  say(uses(mode::kCold),
      "Cold: L2 is overwritten, and the call is queued behind a blocking kernel, so CUDA events time it "
      "without launch overhead. Warm is the same with L2 left as it was. Index building and clearing are "
      "included.");
  say(uses(mode::kColdPlain),
      "With launch overhead: a call that synchronises with the GPU cannot wait behind a blocking kernel, so "
      "its time includes the gaps in which the GPU waits for the host. A speed-up over it includes launch "
      "overhead on both sides.");
  say(uses(mode::kWall),
      "CPU wall clock: the steady clock round one call. It is never compared with a GPU's time.");
  say(run.manifest.request.quick, "This was a quick run, with at most five samples of each time.");
  say(true, "± is half the interquartile range, which a chart's whiskers span.");
  Table legend;
  for (const ColumnHeading& column : measurementTable(run.cases).columns) {
    if (!column.description.empty())
      legend.rows.push_back({{column.label, Tone::Muted}, {column.description}});
  }
  std::map<std::string, std::string> metrics;
  for (const OpSpec& spec : run.manifest.specs) metrics.insert(spec.metrics.begin(), spec.metrics.end());
  for (const auto& [name, description] : metrics) legend.rows.push_back({{name, Tone::Muted}, {description}});
  addTable(section, legend);
  for (const Case& row : run.cases) {
    if (row.build && isRight(row.judgement.verdict) && row.group == run.cases[0].group)
      section.blocks.emplace_back(
          Report::Text{fmt::format("{}: {} {}", row.variant, summariseAudits(row), describeEdgeCases(row))});
  }
  return section;
}

void addData(const Run& run, Report& report) {
  Json data{{"kernelscope_report", kRunFormat}};
  data.update(toJson(run.manifest));
  for (const char* key : {"trace_problem", "counters_problem"})
    data.erase(key);  // they may quote what a profiler printed
  if (!run.warnings.empty()) data["warnings"] = run.warnings;
  data["cases"] = Json::array();
  const Texts naming{"op", "workload", "variant", "device", "params"};
  Json rows = Json::array();
  Json samples = Json::array();
  for (const Case& row : run.cases) {
    Json json = describeCase(run, row, true);
    json["log"] = "";
    data["cases"].push_back(json);
    Json named = Json::object();
    for (const auto& key : naming) named[key] = json.value(key, Json());
    for (const Series& series : row.timings) {
      for (std::size_t i = 0; i < series.samplesMs.size(); ++i)
        samples.emplace_back(named).update(
            {{"mode", series.mode}, {"sample", i}, {"ms", series.samplesMs[i]}});
    }
    json.update({{"verdict", describeVerdict(row)},
                 {"reason", firstLine(row.judgement.reason)},
                 {"device_name", run.manifest.nameOf(row.device)}});
    if (const Series* time = row.headline()) {
      const auto& [count, median, lower, upper, low, high] = time->summary;
      json.update({{"samples", count},
                   {"q1_ms", lower},
                   {"q3_ms", upper},
                   {"median_low_ms", low},
                   {"median_high_ms", high}});
    }
    if (const Json gain = json.at("speedup"); !gain.is_null())
      json.update({{"speedup", gain["factor"]},
                   {"speedup_mode", gain["mode"]},
                   {"speedup_low", gain["interval"][0]},
                   {"speedup_high", gain["interval"][1]}});
    Texts diagnosis;
    Texts hotLines;
    for (const Bottleneck& bottleneck : row.diagnosis) diagnosis.push_back(describe(bottleneck).headline);
    for (const auto& cells : hotLineTable(row).rows) hotLines.push_back(cells[0].text + " " + cells[1].text);
    json.update({{"diagnosis", diagnosis}, {"hot_lines", hotLines}});
    rows.push_back(std::move(json));
  }
  const auto keys = [&](Texts more) {
    more.insert(more.begin(), naming.begin(), naming.end());
    return more;
  };
  report.json = dump(data, 2);
  report.summary = flattened(
      rows, keys({"verdict", "mode", "median_ms", "q1_ms", "q3_ms", "median_low_ms", "median_high_ms",
                  "samples", "warm_ms", "speedup", "speedup_mode", "peak_bytes", "metrics", "device_name",
                  "reason", "speedup_low", "speedup_high", "diagnosis", "hot_lines"}));
  report.samples = flattened(samples, keys({"mode", "sample", "ms"}));
}

}  // namespace

Json describeCase(const Run& run, const Case& row, bool withSamples) {
  Json json = toJson(row);
  for (const Series& series : row.timings) {
    if (!withSamples) json["timings"][series.mode].erase("samples_ms");
  }
  for (auto& stage : json["stages"]) {
    if (!withSamples) stage.erase("samples_ms");
  }
  json.erase("ranges");
  json.erase("traced_call");
  const auto gain = speedupOverReference(run.cases, row);
  json["speedup"] = gain ? Json{{"factor", gain->factor.value},
                                {"interval", {gain->factor.low, gain->factor.high}},
                                {"mode", gain->mode},
                                {"different", gain->different}}
                         : Json();
  json["modes_note"] = explainModes(row);
  if (row.replay) json["replay"]["command"] = replayCommand(row, run.folder);
  return json;
}

Report reportOn(const Run& run, const Illustrator& illustrate) {
  constexpr std::size_t kMaxNamed = 4;
  Texts ops;
  for (const OpSpec& spec : run.manifest.specs) ops.push_back(spec.name);
  Report report;
  report.title =
      ops.size() > kMaxNamed ? fmt::format("{} ops", ops.size()) : fmt::format("{}", fmt::join(ops, ", "));
  const RunManifest& manifest = run.manifest;
  for (const InputFacts& input :
       std::span(manifest.inputs).first(std::min<std::size_t>(manifest.inputs.size(), 2)))
    report.title += (&input == manifest.inputs.data() ? " on " : " and ") + input.name;
  if (manifest.isImported()) report.title = run.folder.filename().string();
  Texts about{toString(manifest.origin), manifest.isImported() ? "" : manifest.nameOf(manifest.device),
              manifest.started};
  std::erase(about, "");
  report.subtitle = fmt::format("{}", fmt::join(about, " · "));
  report.verdict = verdictOn(run);
  report.sections = {verdicts(run), diagnoses(run),
                     timings(run),  results(run, illustrate),
                     method(run),   {"Machine", {machineOf(run)}}};
  if (const std::string command = forShell(run.manifest.command()); !command.empty())
    report.sections.push_back({"To reproduce it", {Report::Command{command}}});
  std::erase_if(report.sections, [](const Report::Section& section) { return section.blocks.empty(); });
  addData(run, report);
  return report;
}

}  // namespace ks
