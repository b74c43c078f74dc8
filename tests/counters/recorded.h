// The counters that were recorded for the kernels of examples/bottlenecks.
#pragma once

#include "profiling/base/files.h"
#include "profiling/counters/diagnosis.h"
#include "tests/support/program.h"
#include "tests/support/runs.h"

namespace ks::test {

struct RecordedCall {
  Case row;
  KernelProfile profile;

  /// As in "fp64-flawed" or "fp64-mended".
  explicit RecordedCall(const std::string& name) {
    const Json json = Json::parse(readFile(sourceFile("tests/counters/recorded/" + name + ".json")));
    fromJson(json.at("case"), row);
    profile.counters = row.counters.value_or(CaseCounters());
    fromJson(json.at("listing"), profile.listing);
  }
};

/// A run of one problem, in which each variant has the counters of that name.
inline std::string writeProfiledRun(
    const Scratch& scratch, const std::string& name,
    const std::vector<std::pair<std::string, std::string>>& countersByVariant) {
  OpSpec spec;
  spec.name = "fps";
  RunManifest manifest{
      .device = DeviceId::cuda(0), .machine = {.devices = {{DeviceId::cuda(0), "GPU"}}}, .specs = {spec}};
  RunWriter writer(scratch.path(name), "", manifest);
  for (const auto& [variant, recorded] : countersByVariant) {
    auto [row, profile] = RecordedCall(recorded);
    row.op = spec.name;
    row.variant = variant;
    row.params = {};
    if (variant != "cuda") row.build = {variant, variant + ".cu", {}};
    profile.counters.listing = writer.storeListing(row, profile.listing);
    profile.counters.report = writer.storeCounters(row, ".ncu-rep", "report");
    attachProfile(profile, row);
    writer.append(row);
  }
  writer.finish(RunStatus::Complete);
  return writer.folder();
}

}  // namespace ks::test
