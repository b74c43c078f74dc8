#include "profiling/counters/ncu_run.h"

#include <fmt/format.h>

#include "profiling/counters/diagnosis.h"
#include "profiling/trace/kernel_name.h"

namespace ks {
namespace {

// With only the files that its instructions lie in.
KernelProfile profileOfLaunch(const KernelProfile& all, std::size_t launch) {
  KernelProfile one{{.smCount = all.counters.smCount, .kernels = {all.counters.kernels[launch]}},
                    {{all.listing.kernels.at(launch)}}};
  for (const auto& [place, costs] : costsByLine(one.listing.kernels[0])) {
    if (const auto source = all.listing.sources.find(place.file); source != all.listing.sources.end())
      one.listing.sources.insert(*source);
  }
  return one;
}

}  // namespace

Run runOf(const std::filesystem::path& path, const NcuReport& report) {
  constexpr const char* kOp = "kernel";
  Run run{path, {.status = RunStatus::Complete, .origin = Origin::NsightCompute}, {}, {}};
  run.manifest.machine.devices = {report.device};
  run.manifest.specs.emplace_back().name = kOp;
  std::map<std::string, int> launchesByName;
  for (std::size_t launch = 0; launch < report.profile.counters.kernels.size(); ++launch) {
    KernelProfile profile = profileOfLaunch(report.profile, launch);
    const KernelCounters& kernel = profile.counters.kernels[0];
    const std::string name = shortKernelName(kernel.name);
    const int count = ++launchesByName[name];
    Case& row = run.cases.emplace_back();
    row.op = kOp;
    row.variant = count == 1 ? name : fmt::format("{} #{}", name, count);
    row.device = report.device.id;
    row.judgement = {Verdict::Skipped, "Nsight Compute gave it no time", {}};
    if (kernel.totalNs() > 0) {
      row.timings = {Series::of(mode::kReported, {kernel.totalNs() / 1e6})};
      row.judgement.reason = "Nsight Compute does not check results";
    }
    profile.counters.listing = std::to_string(launch);
    attachProfile(profile, row);
    run.importedListings[profile.counters.listing] =
        std::make_shared<const Listing>(std::move(profile.listing));
  }
  return run;
}

}  // namespace ks
