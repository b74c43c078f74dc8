#include "profiling/counters/diagnosis.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "profiling/counters/rules.h"
#include "profiling/model/diagnosis_text.h"

namespace ks {
namespace {

using Cause = Bottleneck::Cause;
using namespace evidence;

constexpr std::size_t kMaxBottlenecks = 6;
// A flaw is reported with this share of the call's time at stake,
constexpr double kMinAtStake = Bottleneck::kMinAtStake;
// or if it takes this share of a unit's time, even though another unit bounds the kernel.
constexpr double kPronouncedCost = 0.45;
// Once a flaw bounds a call, those that will matter next are reported from this cost on.
constexpr double kLesserCost = 0.15;
// Nearly every call of a few kernels pays some of it.
constexpr double kMinLaunchOverhead = 0.35;

struct RankedFlaw {
  Bottleneck bottleneck;
  double cost;  ///< of the call's time

  double atStake() const { return bottleneck.atStake.value_or(0); }
};

class Diagnosis {
 public:
  Diagnosis(const KernelProfile& profile, const Case& row) : row_(row), counters_(profile.counters) {
    for (std::size_t kernel = 0; kernel < counters_.kernels.size(); ++kernel)
      kernels_.emplace_back(profile, kernel);
  }

  std::vector<Bottleneck> ranked() const {
    std::vector<RankedFlaw> flaws = allFlaws();
    const bool isBoundByFlaw =
        std::ranges::any_of(flaws, [](const RankedFlaw& flaw) { return flaw.atStake() >= kMinAtStake; });
    std::erase_if(flaws, [&](const RankedFlaw& flaw) {
      return flaw.cost < (isBoundByFlaw ? kLesserCost : kPronouncedCost);
    });
    std::ranges::stable_sort(flaws, std::greater(), [](const RankedFlaw& flaw) {
      return std::pair(flaw.atStake() >= kMinAtStake ? flaw.atStake() : 0, flaw.cost);
    });
    std::vector<Bottleneck> all;
    for (const RankedFlaw& flaw : flaws) {
      const auto isSame = [&](const Bottleneck& other) {
        return other.cause == flaw.bottleneck.cause && other.kernel == flaw.bottleneck.kernel;
      };
      if (all.size() + 1 < kMaxBottlenecks && std::ranges::none_of(all, isSame))
        all.push_back(flaw.bottleneck);
    }
    if (longest().values.smPercent && !isBoundByFlaw) all.push_back(limit());
    // Where instructions were not counted, the SASS can still show a flaw.
    if (longest().total.executed == 0) addSuspects(all);
    all.resize(std::min(all.size(), kMaxBottlenecks));
    return all;
  }

 private:
  const KernelEvidence& longest() const {
    return *std::ranges::max_element(kernels_, {},
                                     [](const KernelEvidence& each) { return each.kernel.totalNs(); });
  }

  // Copies, fills and the gaps between launches have the rest of the call's time.
  double shareOfCall(const KernelEvidence& of) const {
    double kernelsMs = 0;
    for (const GpuWork& work : row_.gpuWork) kernelsMs += work.isKernel() ? work.ms : 0;
    const double callMs = medianOf(row_.headline()).value_or(0) - row_.emptyKernelMs.value_or(0);
    const double inKernels = kernelsMs > 0 && callMs > kernelsMs ? kernelsMs / callMs : 1;
    return counters_.coverage * inKernels * of.kernel.totalNs() / std::max(total_.totalNs(), 1.0);
  }

  std::vector<RankedFlaw> allFlaws() const {
    std::vector<RankedFlaw> flaws;
    for (const KernelEvidence& of : kernels_) {
      const double share = shareOfCall(of) * of.beyondLaunch();
      for (auto& [bottleneck, cost, headroom] :
           counters_.isMeasured ? measuredFlaws(of) : std::vector<Flaw>()) {
        bottleneck.atStake = share * std::clamp(cost, 0.0, headroom);
        flaws.push_back({bottleneck, share * std::min(cost, 1.0)});
      }
    }
    // Uncoalesced accesses and spills are the cause of any excess traffic that comes with them.
    const bool isTrafficExplained = std::ranges::any_of(flaws, [](const RankedFlaw& flaw) {
      const Cause cause = flaw.bottleneck.cause;
      return (cause == Cause::UncoalescedGlobal || cause == Cause::RegisterSpills) &&
             flaw.atStake() >= kMinAtStake;
    });
    for (const auto& found : {launchOverhead(), isTrafficExplained ? std::nullopt : excessTraffic()}) {
      if (found) flaws.push_back({*found, found->atStake.value_or(0)});
    }
    return flaws;
  }

  // The share of the time that a call of several launches would save as one.
  double overheadOfLaunches(int launches) const {
    // The shortest kernel, as CUPTI sees it, and the host's wait for the end of any call.
    constexpr double kFixedMs = 0.0015;
    constexpr double kSynchroniseMs = 0.01;
    const double callMs = medianOf(row_.headline()).value_or(0);
    const double gapsMs = std::max(callMs - row_.cuptiMs().value_or(0) - row_.emptyKernelMs.value_or(0), 0.0);
    const double onGpu = (gapsMs + ((launches - 1) * kFixedMs)) / callMs;
    const double hostMs = medianOf(row_.series(mode::kHost)).value_or(0);
    const double onHost =
        hostMs > 0 ? (hostMs - medianOf(row_.warm()).value_or(hostMs) - kSynchroniseMs) / hostMs : 0;
    return std::min(std::max(onGpu, onHost), 1 - (1.0 / launches));
  }

  std::optional<Bottleneck> launchOverhead() const {
    const int launches = std::max(row_.launches(), 1);
    const double share = launches > 1 ? overheadOfLaunches(launches) : 1 - longest().beyondLaunch();
    if (total_.totalNs() == 0 || !(share >= (launches > 1 ? kMinLaunchOverhead : 0.5))) return {};
    const auto commonest = std::ranges::max_element(
        kernels_, {}, [](const KernelEvidence& each) { return each.kernel.launches; });
    Bottleneck found = commonest->atLaunch(Cause::LaunchOverhead);
    if (launches > 1 && found.file.empty()) found.kernel.clear();
    found.atStake = share;
    found.evidence = {
        {kCount, launches},
        {kMeanNs, row_.cuptiMs() ? 1e6 * row_.cuptiMs().value_or(0) / launches : total_.totalNs()}};
    return found;
  }

  // The call's DRAM bytes over the op's minimum, or 0.
  double trafficFactor() const {
    const double least = counters_.minTrafficBytes.value_or(0);
    return least > 0 ? total_.values.dramBytes().value_or(0) / least : 0;
  }

  std::optional<Bottleneck> excessTraffic() const {
    constexpr double kMinFactor = 1.3;
    constexpr double kMinDramPercent = 55;
    const double factor = trafficFactor();
    const double dramPercent = total_.values.dramPercent.value_or(0);
    // A call that is faster without Nsight Compute's flushes finds its intermediate results in L2.
    const bool reusesL2 = row_.launches() > 1 && 1e6 * row_.cuptiMs().value_or(0) < 0.9 * total_.totalNs();
    if (factor < kMinFactor || dramPercent < kMinDramPercent || reusesL2) return {};
    Bottleneck found = longest().atDefinition(Cause::ExcessTraffic);
    found.atStake = (1 - (1 / factor)) * dramPercent / 100;
    found.evidence = {
        {kFactor, factor}, {kBytes, total_.values.dramBytes().value_or(0)}, {kDramPercent, dramPercent}};
    return found;
  }

  // What bounds the longest kernel, flaws aside.
  Bottleneck limit() const {
    constexpr double kBoundFrom = 0.62;
    constexpr double kShortKernelBoundFrom = 0.55;
    // Of two units that are about as busy, DRAM is the one that no change to the kernel relieves.
    constexpr double kDramMargin = 0.12;
    constexpr double kMinRereadFactor = 1.3;
    const KernelEvidence& of = longest();
    const double boundFrom = std::max(kBoundFrom * of.beyondLaunch(), kShortKernelBoundFrom);
    std::array units{std::pair(of.dram + kDramMargin, Cause::DramBound), std::pair(of.l2, Cause::L2Bound),
                     std::pair(of.l1 * of.active, Cause::L1Bound),
                     std::pair(of.sm * of.active, Cause::ComputeBound)};
    if (of.dram < boundFrom) units[0].first = 0;
    // A kernel that only streams keeps L2 busier than DRAM, but has no traffic that reuse could save.
    if (of.values.l2ReadBytes &&
        of.values.l2ReadBytes < kMinRereadFactor * of.values.dramReadBytes.value_or(0))
      units[1].first = 0;
    // The SM's throughput includes its loads and stores, which are L1's work.
    if (of.l1 >= of.sm - 0.01) units[3].first = 0;
    const auto [most, unit] = std::ranges::max(units);
    const double busy = unit == Cause::DramBound ? of.dram : most;
    const Cause cause = busy >= boundFrom ? unit : Cause::Latency;
    Bottleneck found = of.atHeaviestLine(cause, [&](const Instruction& each, std::size_t index) {
      return cause == Cause::ComputeBound ? each.costs.executed : of.delay(index);
    });
    found.evidence = {{kBusyPercent, 100 * (cause == Cause::Latency ? of.busiest : busy)},
                      {kDramPercent, 100 * of.dram}};
    if (cause == Cause::DramBound && trafficFactor() > 0)
      found.evidence.insert({{kFactor, trafficFactor()}, {kBytes, total_.values.dramBytes().value_or(0)}});
    if (of.total.executed == 0) found.evidence[kLacksSourceCounters] = 1;
    Stalls stalls = of.total.stalls;
    for (const char* ready : {"selected", "not_selected"}) stalls.erase(ready);
    if (cause == Cause::Latency && !stalls.empty()) found.stall = rankStalls(stalls).front().first;
    return found;
  }

  void addSuspects(std::vector<Bottleneck>& all) const {
    std::vector<const KernelEvidence*> byTime;
    for (const KernelEvidence& of : kernels_) {
      if (of.kernel.totalNs() >= kLesserCost * total_.totalNs() && of.beyondLaunch() > 0.5)
        byTime.push_back(&of);
    }
    std::ranges::stable_sort(byTime, std::greater(),
                             [](const KernelEvidence* of) { return of->kernel.totalNs(); });
    for (const KernelEvidence* of : byTime) {
      for (const Bottleneck& suspect : suspectedFlaws(*of)) {
        // Measured throughputs have judged the launch's shape already, and may have shown doubles to cost
        // much or nothing.
        const bool isOpen =
            suspect.cause == Cause::RegisterSpills ||
            (suspect.cause == Cause::Fp64 && std::ranges::none_of(all, [](const Bottleneck& each) {
               return each.cause == Cause::Fp64 || each.cause == Cause::DramBound;
             }));
        if (!of->values.smPercent || isOpen) all.push_back(suspect);
      }
    }
  }

  const Case& row_;
  const CaseCounters& counters_;
  const KernelCounters total_ = counters_.total();
  std::vector<KernelEvidence> kernels_;
};

// Launches of one shape can still differ, as the passes of a scan do.
bool doTheSame(const KernelCounters& a, const KernelCounters& b) {
  using V = CounterValues;
  constexpr double kMaxRatio = 1.2;
  return a.name == b.name && a.grid == b.grid && a.block == b.block &&
         std::ranges::all_of(
             std::array{&V::durationNs, &V::instructions, &V::globalBytes, &V::excessWavefrontsPercent},
             [&](auto counter) {
               const double first = (a.values.*counter).value_or(0);
               const double second = (b.values.*counter).value_or(0);
               return std::max(first, second) <= kMaxRatio * std::min(first, second);
             });
}

// CUPTI's name may be cut short.
bool isLaunchOf(const GpuWork& work, const KernelCounters& kernel) {
  return work.isKernel() && kernel.name.starts_with(work.name);
}

int launchesOf(const KernelCounters& kernel, std::span<const GpuWork> work) {
  int launches = 0;
  for (const GpuWork& each : work) launches += isLaunchOf(each, kernel) ? each.launches : 0;
  return launches;
}

double coverageOf(std::span<const KernelCounters> kernels, std::span<const GpuWork> work) {
  double all = 0;
  double profiled = 0;
  for (const GpuWork& each : work) {
    if (each.isKernel() || each.name == kOtherGpuWork) all += each.ms;
    if (std::ranges::any_of(kernels, [&](const KernelCounters& kernel) { return isLaunchOf(each, kernel); }))
      profiled += each.ms;
  }
  return all > 0 ? profiled / all : 1;
}

}  // namespace

std::vector<Bottleneck> diagnose(const KernelProfile& profile, const Case& row) {
  return profile.counters.kernels.empty() ? std::vector<Bottleneck>() : Diagnosis(profile, row).ranked();
}

void attachProfile(const KernelProfile& profile, Case& row) {
  row.diagnosis = diagnose(profile, row);
  row.counters.emplace(profile.counters).hotLines = hottestLines(profile);
}

void mergeLaunches(KernelProfile& profile, std::span<const GpuWork> work, bool firstOnly) {
  std::vector<KernelCounters> kernels;
  std::vector<std::vector<Instruction>> code;
  for (std::size_t launch = 0; launch < profile.counters.kernels.size(); ++launch) {
    const KernelCounters& kernel = profile.counters.kernels[launch];
    const auto earlier =
        std::ranges::find_if(kernels, [&](const KernelCounters& other) { return doTheSame(kernel, other); });
    if (earlier != kernels.end()) {
      ++earlier->launches;
      continue;
    }
    kernels.push_back(kernel);
    code.push_back(std::move(profile.listing.kernels.at(launch)));
    if (firstOnly) kernels.back().launches = std::max(launchesOf(kernel, work), 1);
  }
  profile.counters.coverage = coverageOf(kernels, work);
  profile.counters.kernels = std::move(kernels);
  profile.listing.kernels = std::move(code);
}

}  // namespace ks
