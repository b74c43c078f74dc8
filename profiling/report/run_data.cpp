// A run as programs read it: JSON and CSV.
#include <nlohmann/json.hpp>
#include "profiling/analysis/evidence.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/model/wording.h"
#include "profiling/report/counter_tables.h"
#include "profiling/report/report_parts.h"

namespace ks {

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
  const auto gain = speedupOver(run.cases, row);
  json["speedup"] = gain ? Json{{"factor", gain->factor.value},
                                {"interval", {gain->factor.low, gain->factor.high}},
                                {"mode", gain->mode},
                                {"different", gain->different}}
                         : Json();
  json["modes_note"] = explainModes(row);
  if (row.replay) json["replay"]["command"] = replayCommand(row, run.folder);
  return json;
}

Report dataOf(const Run& run, bool withSamples) {
  using Texts = std::vector<std::string>;
  Report report;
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
      for (std::size_t i = 0; withSamples && i < series.samplesMs.size(); ++i)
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
    json.update({{"diagnosis", diagnosis}, {"hot_lines", hotLines}, {"shapes", formatTensors(row.tensors)}});
    if (const std::optional errors = row.maxErrors)
      json.update({{"max_abs_error", errors->absolute}, {"max_rel_error", errors->relative}});
    rows.push_back(std::move(json));
  }
  const auto keys = [&](Texts more) {
    more.insert(more.begin(), naming.begin(), naming.end());
    return more;
  };
  report.json = dump(data, 2);
  report.summary = flattened(
      rows,
      keys({"verdict",        "mode",        "median_ms",     "q1_ms",        "q3_ms",        "median_low_ms",
            "median_high_ms", "samples",     "warm_ms",       "speedup",      "speedup_mode", "peak_bytes",
            "metrics",        "device_name", "reason",        "speedup_low",  "speedup_high", "diagnosis",
            "hot_lines",      "shapes",      "max_abs_error", "max_rel_error"}));
  report.samples = flattened(samples, keys({"mode", "sample", "ms"}));
  return report;
}

}  // namespace ks
