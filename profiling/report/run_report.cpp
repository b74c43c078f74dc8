#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "kernels/core/error.h"
#include "profiling/analysis/answer.h"
#include "profiling/analysis/evidence.h"
#include "profiling/analysis/standing.h"
#include "profiling/base/process.h"
#include "profiling/model/batch_items.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/model/wording.h"
#include "profiling/report/bar_charts.h"
#include "profiling/report/case_tables.h"
#include "profiling/report/counter_tables.h"
#include "profiling/report/report_parts.h"
#include "profiling/report/roofline_chart.h"
#include "profiling/report/run_sections.h"
#include "profiling/report/sample_charts.h"

namespace ks {
namespace {

using Texts = std::vector<std::string>;

// So that a long sweep still makes a report that can be mailed.
constexpr std::size_t kMaxPictured = 12;
constexpr std::size_t kMaxChartedVariants = 24;
constexpr std::size_t kMaxListedLaunches = 12;

Table firstRowsOf(Table table, std::size_t count) {
  table.rows.resize(std::min(table.rows.size(), count));
  return table;
}

void addSweeps(Report::Section& section, const ReportedRun& reported, const Case& row) {
  const Case* before = reported.subject(row).before(row);
  const auto earlier =
      before != nullptr ? sweepsThrough(*reported.options.baseline, *before) : std::vector<Sweep>();
  for (const Sweep& sweep : sweepsThrough(reported.run, row)) {
    const auto same = std::ranges::find(earlier, sweep.parameter, &Sweep::parameter);
    Params held = sweptIn(reported.run, row);
    held.erase(sweep.parameter);
    section.blocks.emplace_back(sweepChart(
        row.op + ": time against " + sweep.parameter + (held.empty() ? "" : ", at " + toString(held)), sweep,
        same != earlier.end() ? *same : Sweep()));
    if (!sweep.onGpu.empty()) addText(section, crossoverOf(sweep).sentence);
  }
}

void addLaunches(Report::Section& section, const Case& row) {
  if (row.gpuWork.empty()) return;
  section.blocks.emplace_back(Report::Heading{
      "Launch configuration of " + row.variant +
      (row.gpuWork.size() > kMaxListedLaunches
           ? fmt::format(": the longest {} of {} kernels and copies", kMaxListedLaunches, row.gpuWork.size())
           : "")});
  addTable(section, firstRowsOf(gpuWorkTable(row), kMaxListedLaunches));
}

void addRoofline(Report::Section& section, const CaseInRun& subject) {
  Roofline roofline = Roofline::around(subject.run, subject.row);
  std::erase_if(roofline.points,
                [&](const Roofline::Point& point) { return point.row->group != subject.row.group; });
  if (roofline.points.empty()) return;
  section.blocks.emplace_back(rooflineChart(roofline, subject));
  addText(section, roofline.sentence + " " + roofline.method, Tone::Muted);
}

void addProblem(Report::Section& section, const ReportedRun& reported, ReportedRun::Group group,
                bool isLargest) {
  const Case& first = group.front();
  const auto featured = ReportedRun::featuredIn(group);
  const Case& telling = featured.empty() ? mostTellingOf(group) : *featured.front();
  if (isLargest) addSweeps(section, reported, first);
  section.blocks.emplace_back(variantsChart(titleOfProblem(reported.run, first), reported.subject(telling),
                                            {.maxBars = kMaxChartedVariants}));
  addTable(section, firstRowsOf(measurementTable(group), kMaxChartedVariants));
  addTable(section, firstRowsOf(stageTable(group), kMaxChartedVariants));
  Texts notes = describeBestBuilds(group, first.group);
  if (telling.warm() != nullptr)
    notes.insert(notes.end(), {telling.variant + ": " + explainModes(telling), describeGpuState(telling)});
  addText(section, fmt::format("{}", fmt::join(notes, " ")), Tone::Muted);
  for (const Case* row : featured) addLaunches(section, *row);
  if (isLargest) addRoofline(section, reported.subject(telling));
}

Report::Section timings(const ReportedRun& reported) {
  Report::Section section{"Timings"};
  std::string op;
  for (const auto group : reported.detailed()) {
    const bool isLargest = std::exchange(op, group.front().op) != group.front().op;
    if (std::ranges::any_of(group, std::mem_fn(&Case::headline)))
      addProblem(section, reported, group, isLargest);
  }
  return section;
}

// Each input's notes are here, and nowhere else.
Report::Section inputsAndShapes(const ReportedRun& reported) {
  const Run& run = reported.run;
  Report::Section section{"Inputs and shapes"};
  if (run.manifest.isImported()) return section;
  for (const InputFacts& input : run.manifest.inputs) {
    Texts lines = describeInput(input);
    lines.insert(lines.end(), input.portNotes.begin(), input.portNotes.end());
    if (!lines.empty())
      addText(section, fmt::format("{}: {}.", input.name, fmt::join(lines, "; ")), Tone::Muted);
  }
  Table several = Table::withLabels({"Problem", "Parameters", "Tensors"});
  for (const auto group : reported.detailed()) {
    const Case& first = group.front();
    several.addRow({titleOfProblem(run, first), toString(first.params), formatTensors(first.tensors)});
  }
  if (several.rows.size() == 1) {
    const Case& first = reported.ops.front().largest.front();
    if (!first.params.empty()) addText(section, "Parameters: " + toString(first.params) + ".");
    addTable(section, tensorTable(first.tensors));
  } else {
    addTable(section, several.withoutBlankColumns());
  }
  return section;
}

void addDiagnosis(Report::Section& section, const CaseInRun& subject, bool withCounters) {
  const Run& run = subject.run;
  const Case& row = subject.row;
  if (!row.counters) return;
  const CaseCounters& counters = *row.counters;
  section.blocks.emplace_back(Report::Heading{
      run.manifest.isImported() ? row.variant : titleOfProblem(run, row) + ": " + row.variant});
  if (!counters.isMeasured)
    section.blocks.emplace_back(Report::Text{
        "There were no hardware counters, so this comes from its launches and its SASS.", Tone::Muted});
  for (const Bottleneck& bottleneck : row.diagnosis)
    section.blocks.emplace_back(Report::Text{describe(bottleneck).text()});
  addText(section, describeDiagnosisChange(subject));
  addTable(section, hotLineTable(row));
  if (counters.kernels.size() > 1) addTable(section, kernelCounterTable(row));
  if (withCounters) addTable(section, counterTable(subject));
}

Report::Section diagnoses(const ReportedRun& reported) {
  Report::Section section{"Diagnosis"};
  for (const auto group : reported.detailed()) {
    const auto featured = ReportedRun::featuredIn(group);
    for (const Case& row : group) {
      const bool isFeatured = std::ranges::count(featured, &row) > 0;
      if (!row.build || isFeatured)
        addDiagnosis(section, reported.subject(row),
                     row.build || row.isImported() || &row == &mostTellingOf(group));
    }
  }
  return section;
}

// Each kernel that fails, on the first problem that it does; then one kernel of each op, on its largest.
std::vector<const Case*> casesToPicture(const ReportedRun& reported) {
  std::vector<const Case*> chosen;
  const auto add = [&](const Case& row, auto isCovered) {
    if (!row.outputs.empty() && !row.view.empty() && std::ranges::none_of(chosen, isCovered))
      chosen.push_back(&row);
  };
  for (const Case& row : reported.run.cases) {
    if (isFailure(row.judgement.verdict))
      add(row, [&](const Case* other) { return other->op == row.op && other->variant == row.variant; });
  }
  for (const auto& op : reported.ops) {
    const Case& telling = mostTellingOf(op.largest);
    const auto isOfOp = [&](const Case* other) { return other->op == telling.op; };
    add(telling, isOfOp);
    // It has no outputs if it crashed.
    for (const Case* row : ReportedRun::featuredIn(op.largest)) add(*row, isOfOp);
  }
  chosen.resize(std::min(chosen.size(), kMaxPictured));
  return chosen;
}

Report::Section results(const ReportedRun& reported) {
  const Run& run = reported.run;
  Report::Section section{"Results"};
  if (!reported.options.illustrate) return section;
  for (const Case* row : casesToPicture(reported)) {
    const auto batch = batchSizeOf(run.specOf(*row), *row);
    const auto item = failingItemOf(run.specOf(*row), *row).value_or(0);
    section.blocks.emplace_back(Report::Heading{
        fmt::format("{}: {}, {}{}", titleOfProblem(run, *row), row->variant, describeVerdict(*row),
                    batch > 1 ? fmt::format("; item {} of a batch of {}", item, batch) : "")});
    try {
      section.blocks.emplace_back(reported.options.illustrate(run, *row));
    } catch (const InputError& error) {
      addText(section, std::string("There is no picture: ") + error.what(), Tone::Muted);
    }
    Texts notes{describeDegenerate(*row), firstLine(row->judgement.reason), formatMetrics(*row)};
    std::erase(notes, "");
    addText(section, fmt::format("{}", fmt::join(notes, " · ")), Tone::Muted);
  }
  return section;
}

Report::Section method(const ReportedRun& reported) {
  const Run& run = reported.run;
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
  say(uses(mode::kWall), "CPU wall clock: the steady clock round one call.");
  say(uses(mode::kWall) && (uses(mode::kCold) || uses(mode::kColdPlain)),
      "Speed-ups and ranks are taken among the variants on one kind of device. Where a chart or a sentence "
      "sets a GPU's time beside the CPU's, the GPU already has the data, unless it says that transfers are "
      "included.");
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
  for (const auto& op : reported.ops) {
    for (const Case* row : ReportedRun::featuredIn(op.largest)) {
      if (row->build)
        addText(section,
                fmt::format("{}: {} {}", row->variant, summariseAudits(*row), describeEdgeCases(*row)));
    }
  }
  return section;
}

Report::Section baselineOf(const Run& run, const Run& baseline) {
  const Table own = machineOf(run);
  Table differences = machineOf(baseline);
  std::erase_if(differences.rows, [&](const std::vector<Cell>& row) {
    return std::ranges::any_of(own.rows, [&](const std::vector<Cell>& other) {
      return std::ranges::equal(row, other, {}, &Cell::text, &Cell::text);
    });
  });
  Report::Section section{"Baseline: " + nameOf(baseline)};
  addTable(section, differences);
  addText(section, "Only what differs from this run's machine and inputs is listed.", Tone::Muted);
  return section;
}

}  // namespace

Report reportOn(const Run& run, const ReportOptions& options) {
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
  const ReportedRun reported(run, options);
  report.verdict = headlineOf(reported);
  report.sections = {conclusionOf(reported),    benchSweepsOf(reported), verdictsOf(reported),
                     inputsAndShapes(reported), timings(reported),       diagnoses(reported),
                     results(reported),         method(reported),        {"Machine", {machineOf(run)}}};
  if (options.baseline != nullptr) report.sections.push_back(baselineOf(run, *options.baseline));
  if (const std::string command = forShell(run.manifest.command()); !command.empty())
    report.sections.push_back({"To reproduce it", {Report::Command{command}}});
  std::erase_if(report.sections, [](const Report::Section& section) { return section.blocks.empty(); });
  return report;
}

}  // namespace ks
