#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "kernels/core/error.h"
#include "profiling/analysis/answer.h"
#include "profiling/analysis/command.h"
#include "profiling/analysis/evidence.h"
#include "profiling/base/process.h"
#include "profiling/model/wording.h"
#include "profiling/report/charts.h"
#include "profiling/report/report_parts.h"

namespace ks {
namespace {

using Tone = Report::Tone;

// So that a long sweep still makes a report that can be mailed.
constexpr std::size_t kMaxPictured = 12;

bool failed(const Case& row) { return isFailure(row.judgement.verdict); }
std::string firstLine(const std::string& text) { return text.substr(0, text.find('\n')); }

Report::Text verdictOn(const Run& run) {
  const auto count = [&](auto which) { return std::ranges::count_if(run.cases, which); };
  const auto failures = count(failed);
  const auto timed = count(std::mem_fn(&Case::isImported));
  const auto right = count([](const Case& row) { return isRight(row.judgement.verdict); });
  Argv parts;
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
  Report::Table table{{"Problem", "Variant", "Device", "Verdict", "Median", "Timed as", "Warm", "Speed-up"}};
  std::map<std::string, std::set<std::string>> skippedByReason;
  for (const Case& row : run.cases) {
    const Series* time = row.headline();
    const std::string problem = titleOfProblem(run, row);
    if (row.judgement.verdict == Verdict::Skipped && time == nullptr) {
      skippedByReason[firstLine(row.judgement.reason)].insert(row.variant);
      continue;
    }
    table.rows.push_back(
        {{problem},
         {row.variant},
         {row.isImported() ? "" : row.device},
         {describeVerdict(row), failed(row) ? Tone::Bad : (row.isImported() ? Tone::Muted : Tone::Good)},
         {time != nullptr ? formatSpread(time->summary) : ""},
         {time != nullptr && !row.isImported() ? describeMode(time->mode) : ""},
         {row.warm() != nullptr ? formatTime(row.warm()->summary.median) : ""},
         {formatSpeedup(speedupOverReference(run.cases, row), row)}});
    if (failed(row))
      section.blocks.emplace_back(Report::Text{problem + ": " + answerFor(run, row).sentence, Tone::Bad});
    if (row.replay) section.blocks.emplace_back(Report::Command{replayCommand(row, run.folder)});
  }
  if (!table.rows.empty()) section.blocks.emplace_back(table.withoutBlankColumns());
  for (const auto& [reason, variants] : skippedByReason)
    section.blocks.emplace_back(
        Report::Text{fmt::format("Skipped: {} ({}).", fmt::join(variants, ", "), reason), Tone::Muted});
  return section;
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
    section.blocks.emplace_back(timesChart(titleOfProblem(run, first), group));
    Argv notes = describeBestBuilds(group, first.group);
    if (first.isReference() && first.workload.empty())
      notes.insert(notes.begin(), toString(first.params) + ".");
    if (const Case& row = mostTellingOf(run, group); row.warm() != nullptr)
      notes.insert(notes.end(), {row.variant + ": " + explainModes(row), describeGpuState(row)});
    if (!notes.empty())
      section.blocks.emplace_back(Report::Text{fmt::format("{}", fmt::join(notes, " ")), Tone::Muted});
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
      chosen.push_back(&mostTellingOf(run, group));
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
    Argv notes{describeDegenerate(*row), firstLine(row->judgement.reason), formatMetrics(*row)};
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
  const std::string program = run.fact("/imported_from");
  say(program == "nvbench",
      "Times are nvbench's cold means. Their spreads follow from its standard deviations, as if the samples "
      "were normal.");
  say(program == "Google Benchmark",
      "Times are the medians of Google Benchmark's repetitions, in real or manual time. Where the file has "
      "only aggregates, they are its means.");
  say(program.empty(),
      "Each variant is checked against the libtorch reference: identical is the same bits, and equivalent is "
      "within rounding or "
      "another valid side of a tie. Only a right answer is timed. A problem's variants take turns in random "
      "order, until their medians are known or their time is up.");
  say(uses(mode::kCold),
      "Cold: L2 is overwritten, and CUDA events time the call behind a held stream, so launching is left "
      "out. Warm is the same with L2 left as it was. Index building and clearing are included.");
  say(uses(mode::kColdPlain),
      "Plain events: a call that waits for the GPU cannot be held, so its time includes the gaps in which "
      "the GPU waits for the host. A speed-up over it uses plain events on both sides.");
  say(uses(mode::kWall),
      "CPU wall clock: the steady clock round one call. It is never compared with a GPU's time.");
  say(run.header.contains(Json::json_pointer("/request/quick")) && run.header["request"]["quick"] == true,
      "This was a quick run, with at most five samples of each time.");
  say(true, "± is half the distance between the quartiles, which a chart's whiskers span.");
  for (const Case& row : run.cases) {
    if (isOwn(run, row) && isRight(row.judgement.verdict) && row.group == run.cases[0].group)
      section.blocks.emplace_back(
          Report::Text{fmt::format("{}: {} {}", row.variant, summariseAudits(row), describeStress(row))});
  }
  return section;
}

void addData(const Run& run, Report& report) {
  report.data = {{"kernelscope_report", kRunFormat}};
  for (const char* key :
       {"status", "started", "imported_from", "command", "device_name", "inputs", "own_files", "machine"}) {
    if (run.header.contains(key)) report.data[key] = run.header.at(key);
  }
  if (!run.warnings.empty()) report.data["warnings"] = run.warnings;
  if (const Json request = run.header.value("request", Json()); request.is_object())
    report.data["request"] = {{"settings", request.value("settings", Json::object())},
                              {"quick", request.value("quick", Json())}};
  report.data["specs"] = report.data["cases"] = Json::array();
  for (const OpSpec& spec : run.specs) report.data["specs"].push_back(toJson(spec));
  const Argv naming{"op", "workload", "variant", "device", "params"};
  Json rows = Json::array();
  Json samples = Json::array();
  for (const Case& row : run.cases) {
    Json json = describeCase(run, row, true);
    json["log"] = "";
    report.data["cases"].push_back(json);
    Json named = Json::object();
    for (const auto& key : naming) named[key] = json.value(key, Json());
    for (const Series& series : row.timings) {
      for (std::size_t i = 0; i < series.samplesMs.size(); ++i)
        samples.emplace_back(named).update(
            {{"mode", series.mode}, {"sample", i}, {"ms", series.samplesMs[i]}});
    }
    json.update({{"verdict", describeVerdict(row)},
                 {"reason", firstLine(row.judgement.reason)},
                 {"device_name", deviceName(run, row)}});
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
    rows.push_back(std::move(json));
  }
  const auto keys = [&](Argv more) {
    more.insert(more.begin(), naming.begin(), naming.end());
    return more;
  };
  report.summary =
      flattened(rows, keys({"verdict", "mode", "median_ms", "q1_ms", "q3_ms", "median_low_ms",
                            "median_high_ms", "samples", "warm_ms", "speedup", "speedup_mode", "peak_bytes",
                            "metrics", "device_name", "reason", "speedup_low", "speedup_high"}));
  report.samples = flattened(samples, keys({"mode", "sample", "ms"}));
}

}  // namespace

Json describeCase(const Run& run, const Case& row, bool withSamples) {
  Json json = toJson(row);
  for (const Series& series : row.timings) {
    json["timings"][series.mode]["samples"] = series.summary.count;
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
  Argv ops;
  for (const OpSpec& spec : run.specs) ops.push_back(spec.name);
  Report report;
  report.title =
      ops.size() > kMaxNamed ? fmt::format("{} ops", ops.size()) : fmt::format("{}", fmt::join(ops, ", "));
  for (const char* index : {"0", "1"}) {
    if (const std::string input = run.fact(fmt::format("/inputs/{}/name", index)); !input.empty())
      report.title += (*index == '0' ? " on " : " and ") + input;
  }
  Argv about{run.fact("/imported_from"), run.fact("/device_name"), run.fact("/started")};
  if (!about[0].empty()) report.title = run.folder.filename().string();
  std::erase(about, "");
  report.subtitle = fmt::format("{}", fmt::join(about, " · "));
  report.verdict = verdictOn(run);
  report.sections = {
      verdicts(run), timings(run), results(run, illustrate), method(run), {"Machine", {machineOf(run)}}};
  if (const std::string command = forShell(commandOf(run)); !command.empty())
    report.sections.push_back({"To reproduce it", {Report::Command{command}}});
  std::erase_if(report.sections, [](const Report::Section& section) { return section.blocks.empty(); });
  addData(run, report);
  return report;
}

}  // namespace ks
