// Run folders with times that a test chooses.
#pragma once

#include "profiling/model/run_folder.h"
#include "tests/support/files.h"

namespace ks::test {

/// A right case of fps on a GPU, whose samples lie evenly within `spread` of its median.
inline Case timedCase(const std::string& variant, double medianMs, double spread = 0.002, int samples = 41) {
  Case row;
  row.op = "fps";
  row.variant = variant;
  row.device = DeviceId::cuda(0);
  row.params = {{"samples", std::int64_t{64}}};
  std::vector<double> times(samples, medianMs);
  for (int i = 0; i < samples && samples > 1; ++i)
    times[i] *= 1 + spread * (2.0 * (i * 17 % samples) / (samples - 1) - 1);
  row.timings = {Series::of(mode::kCold, times)};
  return row;
}

inline Case failedCase(const std::string& variant, const std::string& reason = "step 3 is bad") {
  Case row = timedCase(variant, 1);
  row.timings.clear();
  row.judgement = {Verdict::Wrong, reason, {}};
  return row;
}

inline std::string writeRun(const Scratch& scratch, const std::string& name, const std::vector<Case>& cases,
                            const std::string& gpu = "Card A", const std::string& input = "sweep.bin") {
  OpSpec spec;
  spec.name = "fps";
  spec.input = "cloud";
  RunManifest manifest{.device = DeviceId::cuda(0),
                       .inputs = {{.kind = kCloud, .name = input, .files = {{.sha256 = input + " hashed"}}}},
                       .machine = {.devices = {{DeviceId::cuda(0), gpu}}},
                       .specs = {spec}};
  manifest.request.ops = {"fps"};
  manifest.request.inputLocations = {{{input}}};
  RunWriter writer(scratch.path(name), "", manifest);
  for (const Case& row : cases) writer.append(row);
  writer.finish(RunStatus::Complete);
  return writer.folder();
}

struct TimedWorkload {
  std::string workload, variant;
  double ms;
};

/// Consecutive rows of one workload share a problem. The run's folder no longer exists.
inline Run benchRunOf(const std::vector<TimedWorkload>& rows) {
  std::vector<Case> cases;
  for (const auto& [workload, variant, ms] : rows) {
    Case row = timedCase(variant, ms);
    row.workload = workload;
    row.group = cases.empty() ? 0 : cases.back().group + (cases.back().workload == workload ? 0 : 1);
    cases.push_back(row);
  }
  const Scratch scratch;
  Run run = Run::load(writeRun(scratch, "run", cases));
  run.manifest.request.bench = true;
  run.manifest.specs[0].inputs = {PortSpec::parse("points", "[B,N,3] float32")};
  return run;
}

}  // namespace ks::test
