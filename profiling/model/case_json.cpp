// A case as a line of cases.jsonl. What a line lacks keeps its default.
#include <algorithm>

#include "profiling/model/case.h"
#include "profiling/model/core_json.h"

namespace ks {
namespace {

constexpr std::array kOutcomeNames{"passed", "failed", "not run"};

// Blank text is stored as null.
void mapText(auto& field, const char* key, std::string& text) {
  std::optional<std::string> stored = text.empty() ? std::nullopt : std::optional(text);
  field(key, stored);
  if constexpr (std::remove_reference_t<decltype(field)>::kReads) text = stored.value_or("");
}

}  // namespace

// The summary is worked out again from the samples. Only an imported time has a summary and no samples.
template <class Field>
void mapFields(Field& field, Series& series) {
  Summary summary = series.summary;
  std::array quartiles{summary.lowerQuartile, summary.upperQuartile};
  std::array interval{summary.medianLow, summary.medianHigh};
  field("median_ms", summary.median);
  field("quartiles_ms", quartiles);
  field("median_95_ms", interval);
  field("samples", summary.count);
  field.required("samples_ms", series.samplesMs);
  if constexpr (Field::kReads) {
    series.summary = series.samplesMs.empty() ? Summary{summary.count, summary.median, quartiles[0],
                                                        quartiles[1],  interval[0],    interval[1]}
                                              : summarise(series.samplesMs);
  }
}

template <class Field>
void mapFields(Field& field, Stage& stage) {
  field.required("name", stage.name);
  field.named("kind", stage.kind, std::array{"part", "plan", "host_to_device", "device_to_host"});
  field.required("mode", stage.time.mode);
  field.derived("median_ms", [&] { return stage.time.summary.median; });
  field.required("samples_ms", stage.time.samplesMs);
  if constexpr (Field::kReads) {
    if (!stage.time.samplesMs.empty()) stage.time.summary = summarise(stage.time.samplesMs);
  }
}

void mapFields(auto& field, Range& range) {
  field.required("name", range.name);
  field("depth", range.depth);
  field("start_ms", range.startMs);
  field("end_ms", range.endMs);
}

void mapFields(auto& field, Audit& audit) {
  field.required("fault", audit.fault);
  field.named("outcome", audit.outcome, kOutcomeNames);
  field("detail", audit.detail);
}

void mapFields(auto& field, Occupancy& occupancy) {
  field("percent", occupancy.percent);
  field("waves", occupancy.waves);
  field.named("limiter", occupancy.limiter, kLimiterNames);
}

void mapFields(auto& field, GpuWork& work) {
  field.required("name", work.name);
  field("launches", work.launches);
  field("ms", work.ms);
  field("grid", work.grid);
  field("block", work.block);
  field("registers", work.registers);
  field("shared_bytes", work.sharedBytes);
  field("on_own_stream", work.onOwnStream);
  field.ifPresent("occupancy", work.occupancy);
}

// A call can have hundreds of launches, so each is a short list and not an object.
Json toJson(const TracedCall::Launch& launch) {
  return {launch.work, launch.stream, launch.startMs, launch.endMs};
}

void fromJson(const Json& json, TracedCall::Launch& launch) {
  launch = {json.at(0), json.at(1), json.at(2), json.at(3)};
}

void mapFields(auto& field, TracedCall& call) {
  field("start_ms", call.startMs);
  field("ms", call.ms);
  field("launches", call.launches);
}

void mapFields(auto& field, GpuState& state) {
  field("least_mhz", state.minMhz);
  field("most_mhz", state.maxMhz);
  field("memory_mhz", state.memoryMhz);
  field("celsius", state.celsius);
  field("other_processes", state.otherProcesses);
  field("throttles", state.throttles);
}

void mapFields(auto& field, RooflineData& data) {
  field("operations", data.operations);
  field("bytes", data.bytes);
  field("peak_operations_per_ms", data.peakOperationsPerMs);
  field("peak_bytes_per_ms", data.peakBytesPerMs);
}

void mapFields(auto& field, Coverage& coverage) {
  field("ranges", coverage.ranges);
  field("values", coverage.values);
}

template <class Field>
void mapFields(Field& field, EdgeCaseResults& results) {
  // Where the set is not named, it is the long one, which was the only one at first.
  if constexpr (Field::kReads) results.isLong = true;
  field.named("set", results.isLong, std::array{"short", "long"});
  field("passed", results.passed);
  field("declined", results.declined);
  field("failed", results.failed);
  field("why_declined", results.whyDeclined);
  field("left_out", results.leftOut);
  field("covered", results.covered);
}

void mapFields(auto& field, Replay& replay) {
  field.required("file", replay.file);
  field("sizes", replay.sizes);
  field("words", replay.command);
}

void mapFields(auto& field, KernelBuild& build) {
  field("kernel", build.kernel);
  field("file", build.file);
  field("constants", build.constants);
  field("serial", build.isSerial);
}

void mapFields(auto& field, TensorInfo& tensor) {
  field.required("name", tensor.name);
  field.named("role", tensor.isOutput, std::array{"input", "output"});
  field("shape", tensor.shape);
  field("dtype", tensor.dtype);
}

void mapFields(auto& field, MaxErrors& errors) {
  field("absolute", errors.absolute);
  field("relative", errors.relative);
}

void mapFields(auto& field, Mismatch& mismatch) {
  field.required("port", mismatch.port);
  field("index", mismatch.index);
  field("expected", mismatch.expected);
  field("actual", mismatch.actual);
}

namespace {

template <class Field>
void mapVerdict(Field& field, Judgement& judgement) {
  std::string verdict = toString(judgement.verdict);
  field.required("verdict", verdict);
  if constexpr (Field::kReads) judgement.verdict = parseVerdict(verdict);
  field("reason", judgement.reason);
  mapText(field, "fault", judgement.fault);
  mapText(field, "rule", judgement.rule);
}

template <class Field>
void mapTimings(Field& field, Case& row) {
  std::vector<std::pair<std::string, Series>> byMode;
  byMode.reserve(row.timings.size());
  for (const Series& series : row.timings) byMode.emplace_back(series.mode, series);
  field.required("timings", byMode);
  field("stages", row.stages);
  if constexpr (Field::kReads) {
    for (auto& [mode, series] : byMode) {
      series.mode = mode;
      if (series.summary.count > 0) row.timings.push_back(std::move(series));
    }
    std::erase_if(row.stages, [](const Stage& stage) { return stage.time.samplesMs.empty(); });
  }
}

}  // namespace

void mapFields(auto& field, Case& row) {
  field.required("op", row.op);
  field.required("variant", row.variant);
  field.required("device", row.device);
  field.ifPresent("workload", row.workload);
  field.required("params", row.params);
  field.ifPresent("build", row.build);
  field.required("group", row.group);
  mapVerdict(field, row.judgement);
  field.derived("median_ms", [&] { return medianOf(row.headline()); });
  field.derived(
      "mode", [&] { return row.headline() != nullptr ? std::optional(row.headline()->mode) : std::nullopt; });
  field.derived("warm_ms", [&] { return medianOf(row.warm()); });
  field.derived("cupti_ms", [&] { return row.cuptiMs(); });
  field("first_call_ms", row.firstCallMs);
  field("empty_kernel_ms", row.emptyKernelMs);
  field("provisional", row.isProvisional);
  field("timing_note", row.timingNote);
  field("degenerate", row.degenerate);
  field("metrics", row.metrics);
  field.ifPresent("tensors", row.tensors);
  field.ifPresent("max_error", row.maxErrors);
  field("outputs", row.outputs);
  field.derived("output_stride", [&] { return row.outputStride(); });
  field("output_strides", row.outputStrides);
  field("view", row.view);
  field("worst", row.judgement.worst);
  mapTimings(field, row);
  field("workspace_bytes", row.workspaceBytes);
  field("peak_bytes", row.peakBytes);
  field("start_ms", row.startMs);
  field("ranges", row.ranges);
  field("log", row.log);
  field("repeatable", row.repeatable);
  field("audits", row.audits);
  field("gpu_work", row.gpuWork);
  field.ifPresent("traced_call", row.tracedCall);
  field.ifPresent("gpu_state", row.gpuState);
  field.ifPresent("work", row.roofline);
  field.ifPresent("counters", row.counters);
  field("diagnosis", row.diagnosis);
  field.ifPresent("stress", row.edgeCases);
  field.ifPresent("replay", row.replay);
}

std::string toString(Audit::Outcome outcome) { return kOutcomeNames.at(static_cast<std::size_t>(outcome)); }

Json toJson(const Range& range) { return encodeFields(range); }
void fromJson(const Json& json, Range& range) { decodeFields(json, range); }
Json toJson(const Case& row) { return encodeFields(row); }
void fromJson(const Json& json, Case& row) { decodeFields(json, row); }

}  // namespace ks
