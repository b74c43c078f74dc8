// A case as a line of cases.jsonl. What a line lacks keeps its default.
#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "profiling/model/case.h"

namespace ks {
namespace {

constexpr std::array kOutcomes{"passed", "failed", "not run"};

template <class T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T>
void read(const Json& json, const char* key, std::optional<T>& value) {
  if (!json.value(key, Json()).is_null()) value = json.at(key).get<T>();
}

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

Json toJson(const Stress& stress) {
  return {{"set", stress.isLong ? "long" : "short"},
          {"passed", stress.passed},
          {"declined", stress.declined},
          {"failed", stress.failed},
          {"why_declined", stress.whyDeclined},
          {"left_out", stress.leftOut},
          {"covered", {{"ranges", stress.covered.ranges}, {"values", stress.covered.values}}}};
}

Stress stressFromJson(const Json& json) {
  Stress stress{json.value("set", "long") == "long", json.at("passed"), json.at("declined"),
                json.at("failed")};
  json.value("why_declined", Json::array()).get_to(stress.whyDeclined);
  json.value("left_out", Json::object()).get_to(stress.leftOut);
  const Json covered = json.value("covered", Json::object());
  covered.value("ranges", Json::object()).get_to(stress.covered.ranges);
  covered.value("values", Json::object()).get_to(stress.covered.values);
  return stress;
}

void addEvidence(const Case& row, Json& json) {
  json["fault"] = row.judgement.fault.empty() ? Json() : Json(row.judgement.fault);
  json["rule"] = row.judgement.rule.empty() ? Json() : Json(row.judgement.rule);
  json["repeatable"] = orNull(row.repeatable);
  json["peak_bytes"] = orNull(row.peakBytes);
  json["empty_kernel_ms"] = orNull(row.emptyKernelMs);
  json["cupti_ms"] = orNull(row.cuptiMs());
  json["audits"] = Json::array();
  for (const auto& [fault, outcome, detail] : row.audits)
    json["audits"].push_back({{"fault", fault}, {"outcome", toString(outcome)}, {"detail", detail}});
  json["gpu_work"] = Json::array();
  for (const auto& work : row.gpuWork) {
    json["gpu_work"].push_back({{"name", work.name},
                                {"launches", work.launches},
                                {"ms", work.ms},
                                {"grid", work.grid},
                                {"block", work.block},
                                {"registers", work.registers},
                                {"shared_bytes", work.sharedBytes},
                                {"on_own_stream", work.onOwnStream}});
  }
  if (const auto& call = row.tracedCall) {
    Json launches = Json::array();
    for (const auto& [work, stream, start, end] : call->launches)
      launches.push_back({work, stream, start, end});
    json["traced_call"] = {{"start_ms", call->startMs}, {"ms", call->ms}, {"launches", launches}};
  }
  if (const auto& state = row.gpuState) {
    json["gpu_state"] = {{"least_mhz", state->minMhz},
                         {"most_mhz", state->maxMhz},
                         {"memory_mhz", state->memoryMhz},
                         {"celsius", state->celsius},
                         {"other_processes", orNull(state->otherProcesses)},
                         {"throttles", orNull(state->throttles)}};
  }
  if (const auto& work = row.work) {
    json["work"] = {{"operations", work->operations},
                    {"bytes", work->bytes},
                    {"peak_operations_per_ms", work->operationsPerMs},
                    {"peak_bytes_per_ms", work->bytesPerMs}};
  }
  if (row.stress) json["stress"] = toJson(*row.stress);
  if (const auto& replay = row.replay)
    json["replay"] = {{"file", replay->file}, {"sizes", replay->sizes}, {"words", replay->command}};
}

void readEvidence(const Json& json, Case& row) {
  if (json.value("fault", Json()).is_string()) row.judgement.fault = json.at("fault");
  if (json.value("rule", Json()).is_string()) row.judgement.rule = json.at("rule");
  read(json, "repeatable", row.repeatable);
  read(json, "peak_bytes", row.peakBytes);
  read(json, "empty_kernel_ms", row.emptyKernelMs);
  for (const auto& audit : json.value("audits", Json::array())) {
    // An outcome that this version does not know is never taken for a pass.
    const auto known =
        std::find(kOutcomes.begin(), kOutcomes.end() - 1, audit.at("outcome").get<std::string>());
    row.audits.push_back(
        {audit.at("fault"), static_cast<Audit::Outcome>(known - kOutcomes.begin()), audit.at("detail")});
  }
  for (const auto& work : json.value("gpu_work", Json::array())) {
    row.gpuWork.push_back({work.at("name"), work.at("launches"), work.at("ms"), work.at("grid"),
                           work.at("block"), work.at("registers"), work.at("shared_bytes"),
                           work.at("on_own_stream")});
  }
  if (const Json work = json.value("work", Json()); work.is_object()) {
    row.work = {work.at("operations"), work.at("bytes"), work.at("peak_operations_per_ms"),
                work.at("peak_bytes_per_ms")};
  }
  if (const Json call = json.value("traced_call", Json()); call.is_object()) {
    row.tracedCall = {call.at("start_ms"), call.at("ms"), {}};
    for (const auto& launch : call.at("launches"))
      row.tracedCall->launches.push_back({launch.at(0), launch.at(1), launch.at(2), launch.at(3)});
  }
  if (const Json state = json.value("gpu_state", Json()); state.is_object()) {
    row.gpuState = {
        state.at("least_mhz"), state.at("most_mhz"), state.at("memory_mhz"), state.at("celsius"), {}, {}};
    read(state, "other_processes", row.gpuState->otherProcesses);
    read(state, "throttles", row.gpuState->throttles);
  }
  if (const Json stress = json.value("stress", Json()); stress.is_object())
    row.stress = stressFromJson(stress);
  if (const Json replay = json.value("replay", Json()); replay.is_object())
    row.replay = {replay.at("file"), replay.at("sizes"), replay.at("words")};
}

}  // namespace

std::string toString(Audit::Outcome outcome) { return kOutcomes.at(static_cast<std::size_t>(outcome)); }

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
            {"degenerate", row.degenerate},
            {"metrics", row.metrics},
            {"outputs", row.outputs},
            {"output_stride", row.outputStride()},
            {"output_strides", row.outputStrides},
            {"view", row.view},
            {"worst", worst},
            {"timings", timingsToJson(row.timings)},
            {"stages", stages},
            {"workspace_bytes", row.workspaceBytes},
            {"start_ms", row.startMs},
            {"ranges", ranges},
            {"log", row.log}};
  if (!row.workload.empty()) json["workload"] = row.workload;
  addEvidence(row, json);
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
  row.degenerate = json.value("degenerate", "");
  json.at("outputs").get_to(row.outputs);
  for (const auto& [port, file] : row.outputs) row.outputStrides[port] = json.at("output_stride");
  if (json.contains("output_strides")) json.at("output_strides").get_to(row.outputStrides);
  for (auto& [port, stride] : row.outputStrides) stride = std::max<std::int64_t>(stride, 1);
  json.at("view").get_to(row.view);
  row.startMs = json.at("start_ms");
  for (const auto& range : json.value("ranges", Json::array())) {
    row.ranges.push_back({range.at("name"), range.at("depth"), range.at("start_ms"), range.at("end_ms")});
  }
  row.log = json.at("log");
  readEvidence(json, row);
  return row;
}

}  // namespace ks
