#include "profiling/run/case.h"

#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>

namespace ks {
namespace {

constexpr std::array kHeadlineModes{mode::kCold, mode::kColdPlain, mode::kWall};

// JSON has no NaN or infinity; they are written as null.
double numberOrNan(const Json& json) {
  return json.is_number() ? json.get<double>() : std::numeric_limits<double>::quiet_NaN();
}

Json medianOf(const Series* series) { return series != nullptr ? Json(series->summary.median) : Json(); }

Json timingsToJson(const std::vector<Series>& timings) {
  Json json = Json::object();
  for (const auto& [mode, samples, summary] : timings) {
    json[mode] = {{"median_ms", summary.median},
                  {"quartiles_ms", {summary.lowerQuartile, summary.upperQuartile}},
                  {"median_95_ms", {summary.medianLow, summary.medianHigh}},
                  {"samples_ms", samples}};
  }
  return json;
}

}  // namespace

Series Series::of(std::string mode, std::vector<double> samplesMs) {
  const Summary summary = summarise(samplesMs);
  return {std::move(mode), std::move(samplesMs), summary};
}

const Series* Case::series(std::string_view wanted) const {
  const auto found = std::ranges::find(timings, wanted, &Series::mode);
  return found == timings.end() ? nullptr : &*found;
}

const Series* Case::headline() const {
  for (const char* name : kHeadlineModes) {
    if (const auto* found = series(name)) return found;
  }
  return nullptr;
}

const Series* Case::warm() const {
  const auto* held = series(mode::kWarm);
  return held != nullptr ? held : series(mode::kWarmPlain);
}

Json toJson(const Case& row) {
  Json worst = Json::array();
  for (const auto& [port, index, expected, actual] : row.judgement.worst) {
    worst.push_back({{"port", port}, {"index", index}, {"expected", expected}, {"actual", actual}});
  }
  Json stages = Json::array();
  for (const auto& [name, time] : row.stages) {
    stages.push_back({{"name", name},
                      {"mode", time.mode},
                      {"median_ms", time.summary.median},
                      {"samples_ms", time.samplesMs}});
  }
  Json ranges = Json::array();
  for (const auto& [name, depth, start, end] : row.ranges) {
    ranges.push_back({{"name", name}, {"depth", depth}, {"start_ms", start}, {"end_ms", end}});
  }
  Json json{{"op", row.op},
            {"variant", row.variant},
            {"device", row.device},
            {"params", toJson(row.params)},
            {"group", row.group},
            {"verdict", toString(row.judgement.verdict)},
            {"reason", row.judgement.reason},
            {"median_ms", medianOf(row.headline())},
            {"mode", row.headline() != nullptr ? Json(row.headline()->mode) : Json()},
            {"warm_ms", medianOf(row.warm())},
            {"first_call_ms", row.firstCallMs ? Json(*row.firstCallMs) : Json()},
            {"timing_note", row.timingNote},
            {"metrics", row.metrics},
            {"outputs", row.outputs},
            {"output_stride", row.outputStride},
            {"view", row.view},
            {"worst", worst},
            {"timings", timingsToJson(row.timings)},
            {"stages", stages},
            {"workspace_bytes", row.workspaceBytes},
            {"start_ms", row.startMs},
            {"ranges", ranges},
            {"log", row.log}};
  if (!row.workload.empty()) json["workload"] = row.workload;
  return json;
}

Case caseFromJson(const Json& json) {
  Case row;
  row.op = json.at("op");
  row.variant = json.at("variant");
  row.device = json.at("device");
  row.workload = json.value("workload", "");
  row.params = paramsFromJson(json.at("params"));
  row.group = json.at("group");
  row.judgement = {parseVerdict(json.at("verdict").get<std::string>()), json.at("reason"), {}};
  for (const auto& entry : json.at("worst")) {
    row.judgement.worst.push_back({entry.at("port"), entry.at("index"), numberOrNan(entry.at("expected")),
                                   numberOrNan(entry.at("actual"))});
  }
  for (const auto& [name, value] : json.at("metrics").items()) row.metrics[name] = numberOrNan(value);
  for (const auto& [mode, series] : json.at("timings").items()) {
    auto samples = series.at("samples_ms").get<std::vector<double>>();
    if (!samples.empty()) row.timings.push_back(Series::of(mode, std::move(samples)));
  }
  for (const auto& stage : json.value("stages", Json::array())) {
    auto samples = stage.at("samples_ms").get<std::vector<double>>();
    if (!samples.empty())
      row.stages.push_back({stage.at("name"), Series::of(stage.at("mode"), std::move(samples))});
  }
  row.workspaceBytes = json.value("workspace_bytes", std::size_t{0});
  if (json.at("first_call_ms").is_number()) row.firstCallMs = json.at("first_call_ms").get<double>();
  row.timingNote = json.at("timing_note");
  json.at("outputs").get_to(row.outputs);
  row.outputStride = std::max<std::int64_t>(json.at("output_stride").get<std::int64_t>(), 1);
  json.at("view").get_to(row.view);
  row.startMs = json.at("start_ms");
  for (const auto& range : json.at("ranges")) {
    row.ranges.push_back({range.at("name"), range.at("depth"), range.at("start_ms"), range.at("end_ms")});
  }
  row.log = json.at("log");
  return row;
}

std::optional<Speedup> speedup(const Case& row, const Case& other) {
  if (!isRight(row.judgement.verdict) || !isRight(other.judgement.verdict)) return std::nullopt;
  for (const char* name : kHeadlineModes) {
    const auto* mine = row.series(name);
    const auto* theirs = other.series(name);
    if (mine != nullptr && theirs != nullptr && mine->summary.median > 0) {
      return Speedup{theirs->summary.median / mine->summary.median, name};
    }
  }
  return std::nullopt;
}

const Case* sibling(std::span<const Case> cases, const Case& row, std::string_view variant) {
  const auto found = std::ranges::find_if(
      cases, [&](const Case& other) { return other.group == row.group && other.variant == variant; });
  return found == cases.end() ? nullptr : &*found;
}

std::optional<Speedup> speedupOverReference(std::span<const Case> cases, const Case& row) {
  const auto* reference = sibling(cases, row, kReference);
  return reference == nullptr || row.isReference() ? std::nullopt : speedup(row, *reference);
}

}  // namespace ks
