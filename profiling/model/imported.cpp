#include "profiling/model/imported.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <regex>

#include <nlohmann/json.hpp>
#include "profiling/base/text.h"
#include "profiling/io/source.h"
#include "profiling/model/migration.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// As if the samples were normal.
Series seriesOfMoments(double meanMs, double deviationMs, double count) {
  const double quartile = 0.6745 * deviationMs;
  const double margin = 1.96 * deviationMs / std::sqrt(std::max(count, 1.0));
  const double least = meanMs / 100;
  return {mode::kReported,
          {},
          {static_cast<std::size_t>(std::clamp(count, 1.0, 1e15)), meanMs, std::max(meanMs - quartile, least),
           meanMs + quartile, std::max(meanMs - margin, least), meanMs + margin}};
}

// nvbench writes its numbers as text.
double numberIn(const Json& value) {
  if (!value.is_string()) return value.is_null() ? NAN : value.get<double>();
  const auto& text = value.get_ref<const std::string&>();
  double number = NAN;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

class Importer {
 public:
  Importer(const fs::path& path, Origin origin) : program_(toString(origin)) {
    run_.folder = path;
    run_.manifest = {.status = RunStatus::Complete, .origin = origin};
  }

  RunManifest& manifest() { return run_.manifest; }

  Case& add(const std::string& op, const std::string& variant, DeviceId device, const Params& params = {}) {
    if (std::ranges::count(run_.manifest.specs, op, &OpSpec::name) == 0)
      run_.manifest.specs.emplace_back().name = op;
    Case& row = run_.cases.emplace_back();
    row.op = op;
    row.variant = variant.empty() ? op : variant;
    row.device = device;
    row.params = params;
    row.group = groups_.try_emplace({op, device}, groups_.size()).first->second;
    row.judgement = {Verdict::Skipped, program_ + " gave it no time", {}};
    return row;
  }

  void time(Case& row, Series series) const {
    if (!(series.summary.median > 0) || !std::isfinite(series.summary.medianHigh)) return;
    row.timings = {std::move(series)};
    row.judgement.reason = program_ + " does not check results";
  }

  Run finish() {
    if (run_.cases.empty()) throw InputError("it has no benchmarks");
    std::ranges::stable_sort(run_.cases, {}, &Case::group);
    return std::move(run_);
  }

 private:
  std::string program_;
  Run run_;
  std::map<std::pair<std::string, DeviceId>, int> groups_;
};

Run fromNvbench(const fs::path& path, const Json& json) {
  Importer importer(path, Origin::Nvbench);
  for (const auto& device : json.at("devices"))
    importer.manifest().machine.devices.push_back({DeviceId::cuda(device.at("id")), device.at("name")});
  for (const auto& benchmark : json.at("benchmarks")) {
    for (const auto& state : benchmark.at("states")) {
      const std::int64_t device =
          state.value("device", Json()).is_number() ? state.at("device").get<std::int64_t>() : 0;
      Case& row = importer.add(
          benchmark.at("name"),
          std::regex_replace(state.at("name").get<std::string>(), std::regex(R"(^Device=\d+ ?)"), ""),
          DeviceId::cuda(static_cast<int>(device)),
          json.at("devices").size() > 1 ? Params{{"device", device}} : Params{});
      if (state.value("is_skipped", false)) {
        row.judgement.reason = state.value("skip_reason", "nvbench skipped it");
        continue;
      }
      std::map<std::string, double> values;
      for (const auto& summary : state.at("summaries")) {
        for (const auto& datum : summary.value("data", Json::array())) {
          if (datum.at("name") == "value") values[summary.at("tag")] = numberIn(datum.at("value"));
        }
      }
      const std::string kind =
          values.contains("nv/cold/time/gpu/mean") ? "nv/cold/time/gpu" : "nv/cpu_only/time/cpu";
      const double mean = 1e3 * values[kind + "/mean"];
      const double deviation = mean * values[kind + "/stdev/relative"];
      const bool hasSpread = std::isfinite(deviation);
      importer.time(row, seriesOfMoments(mean, hasSpread ? deviation : 0,
                                         hasSpread ? std::fmax(values["nv/cold/sample_size"],
                                                               values["nv/cpu_only/sample_size"])
                                                   : 1));
    }
  }
  return importer.finish();
}

struct Repetitions {
  std::string name, error;
  std::vector<double> samples;
  std::map<std::string, double> aggregates;
  double count = 1;
};

std::vector<Repetitions> repetitionsIn(const Json& benchmarks) {
  const std::map<std::string, double> unitsMs{{"ns", 1e-6}, {"us", 1e-3}, {"ms", 1}, {"s", 1e3}};
  std::vector<Repetitions> all;
  std::map<std::string, std::size_t> places;
  for (const auto& entry : benchmarks) {
    std::string name = entry.at("name");
    std::string aggregate = entry.value("aggregate_name", "");
    // Before 2019 only its name's ending told an aggregate.
    for (const std::string ending : {"mean", "median", "stddev", "BigO", "RMS"}) {
      if (!entry.contains("run_type") && name.ends_with("_" + ending)) aggregate = ending;
    }
    if (aggregate == "BigO" || aggregate == "RMS") continue;
    if (!aggregate.empty()) name = entry.value("run_name", name.substr(0, name.rfind('_')));
    if (places.try_emplace(name, all.size()).second) all.emplace_back().name = name;
    Repetitions& own = all[places.at(name)];
    if (entry.value("error_occurred", false)) own.error = entry.value("error_message", "it failed");
    if (!own.error.empty() || entry.value("skipped", false)) continue;
    const auto unit = unitsMs.find(entry.value("time_unit", "ns"));
    if (unit == unitsMs.end()) throw InputError(fmt::format("the time unit of {} is unknown", name));
    const double milliseconds = numberIn(entry.at("real_time")) * unit->second;
    if (aggregate.empty() && milliseconds > 0) own.samples.push_back(milliseconds);
    own.aggregates[aggregate] = milliseconds;
    own.count = std::max(own.count, entry.value("repetitions", 1.0));
  }
  return all;
}

Run fromGoogleBenchmark(const fs::path& path, const Json& json) {
  Importer importer(path, Origin::GoogleBenchmark);
  const Json& context = json.at("context");
  importer.manifest().started = context.value("date", "");
  importer.manifest().machine.devices.push_back(
      {{}, fmt::format("a machine with {} CPUs", context.value("num_cpus", 0))});
  for (auto& [name, error, samples, aggregates, count] : repetitionsIn(json.at("benchmarks"))) {
    const auto slash = name.find('/');
    // With manual time, the file does not say on which device.
    Case& row =
        importer.add(name.substr(0, slash), slash == std::string::npos ? "" : name.substr(slash + 1), {});
    if (!error.empty()) {
      row.judgement = {Verdict::Error, error, {}};
    } else {
      importer.time(row, samples.empty() ? seriesOfMoments(aggregates["mean"], aggregates["stddev"], count)
                                         : Series::of(mode::kReported, samples));
    }
  }
  return importer.finish();
}

Run fromReport(const fs::path& path, const Json& json) {
  if (json.at("kernelscope_report") > kRunFormat)
    throw InputError("a later KernelScope wrote it; update this one");
  Run run{path, manifestFromJson(json), {}, json.value("warnings", std::vector<std::string>())};
  for (const auto& line : json.at("cases")) {
    // A report has none of its run's other files.
    Case& row = run.cases.emplace_back(caseFromJson(line, run.manifest));
    row.outputs.clear();
    if (row.counters) row.counters->report = row.counters->listing = "";
  }
  run.redact();
  return run;
}

// Google Benchmark writes these words where JSON has none.
Json parsed(std::string text) {
  for (const std::string_view word : {": NaN", ": -NaN", ": Infinity", ": -Infinity"}) {
    for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at))
      text.replace(at, word.size(), ": null");
  }
  return Json::parse(text);
}

}  // namespace

bool isJsonResults(const fs::path& path) {
  if (lowerCase(path.extension().string()) != ".json") return false;
  std::string start(std::size_t{1} << 16U, '\0');
  std::ifstream(path).read(start.data(), std::ssize(start));
  const auto has = [&](const char* key) { return start.find(key) != std::string::npos; };
  return has("\"kernelscope_report\"") || (has("\"benchmarks\"") && !has("\"traceEvents\""));
}

Run loadJsonResults(const fs::path& path) {
  std::error_code ignored;
  if (path.filename() == "run.json" && !isJsonResults(path))
    return Run::load(fs::absolute(path).parent_path());
  if (!fs::is_regular_file(path, ignored)) return Run::load(path);
  return parseFile(path, [&](std::string_view bytes) {
    const auto first = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
    try {
      const Json json =
          first != std::string_view::npos && bytes[first] == '{' ? parsed(std::string(bytes)) : Json();
      if (json.contains("kernelscope_report")) return fromReport(path, json);
      if (json.contains("benchmarks"))
        return json.contains("context") ? fromGoogleBenchmark(path, json) : fromNvbench(path, json);
    } catch (const Json::exception& error) {
      const std::string_view why = error.what();
      throw InputError(fmt::format("it is cut short or damaged:{}", why.substr(why.find(']') + 1)));
    }
    throw InputError(
        "it holds no results that can be read: those are a run folder, what `report` writes as .json, a "
        ".ncu-rep, or the "
        "JSON of nvbench or Google Benchmark");
  });
}

}  // namespace ks
