#include "profiling/model/messages.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "profiling/model/core_json.h"

namespace ks {

void mapFields(auto& field, Catalogue& catalogue) {
  field("specs", catalogue.specs);
  field("why_no_gpu", catalogue.whyNoGpu);
  field("machine", catalogue.machine);
}

void mapFields(auto& field, Phase& phase) {
  field("label", phase.label);
  field("kind", phase.kind);
  field("edge_case", phase.edgeCase);
  field("variant", phase.variant);
}

void mapFields(auto& field, KernelProfile& profile) {
  field("counters", profile.counters);
  field("listing", profile.listing);
}

namespace message {

void mapFields(auto& field, Subject& subject) {
  field("op", subject.op);
  field("input", subject.inputKind);
}

void mapFields(auto& field, CaseSettings& settings) {
  field("run", settings.runName);
  field("reference_device", settings.referenceDevice);
  field("keep", settings.keep);
  field("quick", settings.quick);
  field("sweep", settings.isSweep);
  field("interactive", settings.isInteractive);
}

void mapFields(auto& field, SetInput& body) { field("kind", body.kind); }

void mapFields(auto& field, Resolve& body) {
  field("subject", body.subject);
  field("given", body.given);
}

void mapFields(auto& field, LoadOp& body) {
  field("path", body.path);
  field("device", body.device);
  field("tolerance", body.tolerance);
  field("backward", body.backward);
  field("library", body.library);
}

void mapFields(auto& field, LoadKernel& body) {
  field("file", body.file);
  field("variant", body.variant);
  field("constants", body.constants);
  field("ops", body.ops);
  field("device", body.device);
  field("library", body.library);
}

void mapFields(auto& field, RunCases& body) {
  field("step", body.step);
  field("subject", body.subject);
  field("settings", body.settings);
  field("cases", body.cases);
}

void mapFields(auto& field, Reproduce& body) {
  field("subject", body.subject);
  field("settings", body.settings);
  field("failed", body.failed);
  field("edge_case", body.edgeCase);
  field("shrink", body.shrink);
}

void mapFields(auto& field, Record& body) {
  field("tool", body.tool);
  field("launches", body.launches);
}

void mapFields(auto& /*field*/, Finish& /*body*/) {}
void mapFields(auto& /*field*/, Cancel& /*body*/) {}
void mapFields(auto& /*field*/, Release& /*body*/) {}
void mapFields(auto& /*field*/, Resume& /*body*/) {}
void mapFields(auto& field, Resumed& body) { field("fit", body.isFit); }
void mapFields(auto& field, Resolved& body) { field("params", body.params); }

void mapFields(auto& field, Loaded& body) {
  field("devices", body.deviceByOp);
  field("unavailable", body.unavailable);
  field("library", body.library);
  field("serial", body.isSerial);
  field("specs", body.specs);
}

void mapFields(auto& field, Result& body) {
  field("cases", body.cases);
  field("ranges", body.sharedRanges);
  field("profile", body.profile);
}

void mapFields(auto& field, Reproduction& body) {
  field("params", body.params);
  field("sizes", body.sizes);
}

void mapFields(auto& field, Recording& body) {
  field("problem", body.problem);
  field("lasting", body.isLasting);
  field("profile", body.profile);
}

void mapFields(auto& field, Heartbeat& body) { field("same_call", body.isSameCall); }

void mapFields(auto& field, Error& body) {
  field("input_error", body.isInputError);
  field("reason", body.reason);
  field("cancelled", body.isCancelled);
}

namespace {

// In the order of Body's alternatives.
constexpr std::array kTypeNames{
    "heartbeat",    "hello",     "phase",  "input",  "resolve",  "load op", "load kernel",
    "run cases",    "reproduce", "record", "finish", "resolved", "loaded",  "result",
    "reproduction", "recording", "error",  "cancel", "release",  "resume",  "resumed"};
static_assert(kTypeNames.size() == std::variant_size_v<Body>);

template <std::size_t Index = 0>
Body decodeAs(std::string_view type, const Json& json) {
  if constexpr (Index == kTypeNames.size()) {
    throw MachineError(fmt::format("its type '{}' is unknown", type));
  } else {
    if (type == std::get<Index>(kTypeNames)) return decodeJson<std::variant_alternative_t<Index, Body>>(json);
    return decodeAs<Index + 1>(type, json);
  }
}

}  // namespace

Json encodeBody(const Body& body) {
  Json json = std::visit([](const auto& each) { return encodeJson(each); }, body);
  json["type"] = kTypeNames.at(body.index());
  return json;
}

Body decodeBody(const Json& json) { return decodeAs(json.at("type").get<std::string>(), json); }

}  // namespace message
}  // namespace ks
