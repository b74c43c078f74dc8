#include "profiling/worker/audits.h"

#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <fstream>

#include "kernels/core/error.h"
#include "kernels/libtorch/library.h"
#include "profiling/model/measurements.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

using Outcome = Audit::Outcome;

// Reads can be a little faster than a copy, and a right kernel may skip inputs that cannot matter.
constexpr double kBandwidthMargin = 2;
// No core moves as much, even from its nearest cache.
constexpr double kCoreBytesPerMs = 500e6;
constexpr double kShortCallMs = 20;
constexpr int kProfiledCalls = 7;

void accuse(Case& row, const char* fault, const std::string& evidence, const Judgement& found = {}) {
  row.judgement =
      faulty(fault, found.reason.empty() ? evidence : evidence + "; " + found.reason, found.worst);
  row.noteAudit(fault, Outcome::Failed, evidence);
}

Outputs oneCall(BoundKernel& bound, const Validator& validator) {
  return validator.completed(bound, runReference(bound).outputs);
}

std::size_t kilobytesOf(std::string_view field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return std::stoul(line.substr(field.size()));
  }
  return 0;
}

// The growth of the resident set, where the system lets its high-water mark be reset.
std::optional<std::size_t> hostPeakOf(BoundKernel& bound) {
  malloc_trim(0);
  if (!(std::ofstream("/proc/self/clear_refs") << "5" << std::flush)) return std::nullopt;
  const std::size_t before = kilobytesOf("VmRSS:");
  bound.call();
  return 1024 * (std::max(kilobytesOf("VmHWM:"), before) - before);
}

}  // namespace

void noteChecks(const OpSpec& spec, BoundKernel& bound, Case& row) {
  if (row.judgement.fault == fault::kUnwritten && bound.onGpu() && !bound.returnsTensors()) {
    if (const Profile profile = bound.profile(1); profile.whyNot.empty() && profile.work.empty())
      row.judgement =
          faulty(fault::kLaunchFailed, "it reports success, but nothing ran on the GPU", row.judgement.worst);
  }
  if (!row.judgement.fault.empty()) row.noteAudit(row.judgement.fault, Outcome::Failed);
  if (!isRight(row.judgement.verdict)) return;
  for (const char* name : {fault::kUnwritten, fault::kWorkspace, fault::kInputChanged, fault::kLaunchFailed})
    row.noteAudit(name, Outcome::Passed);
  for (const auto port : bound.omitted())
    row.noteAudit(fault::kUnwritten, Outcome::Passed,
                  fmt::format("it leaves out '{}', which is not validated", spec.outputs[port].name));
  if (bound.isPython()) {
    for (const char* name : {fault::kOtherThread, fault::kLazyOutput, fault::kLowerPrecision})
      row.noteAudit(name, Outcome::Passed);
  }
  row.noteAudit(fault::kOutOfBounds, Outcome::Passed,
                underSanitizer() && bound.onGpu() ? "reads and writes, by compute-sanitizer"
                                                  : "writes, by guard bands");
  row.noteAudit(fault::kRace, Outcome::Passed,
                row.repeatable == true ? "every call gave the same bits"
                                       : "every call was right, but the last bits vary");
}

void auditCaching(Setup& setup, BoundKernel& bound, Case& row) {
  if (!setup.op.userVariants.contains(row.variant) || setup.op.spec.shipsInPyTorch(row.variant)) {
    row.noteAudit(fault::kCached, Outcome::NotRun,
                  "it costs another run of the reference, so only your own kernels get it");
    return;
  }
  Setup& altered = setup.altered();
  try {
    altered.validator();
  } catch (const std::runtime_error& error) {
    if (!setup.op.spec.isUsers() || !setup.machine.isUsable(setup.referenceDevice)) throw;
    const std::string_view what = error.what();
    row.noteAudit(
        fault::kCached, Outcome::NotRun,
        fmt::format("the reference fails on rearranged inputs: {}", what.substr(0, what.find('\n'))));
    return;
  }
  Validator& other = altered.validator();
  const auto phase = setup.machine.activity.phase("check on new data");
  bound.ports().upload(altered.problem);
  const Outputs sameAddress = oneCall(bound, other);
  bound.ports().upload(setup.problem);
  const auto onNewPorts = [&](Setup& data) {
    BoundKernel moved(setup.op, row.variant, data.problem, bound.device(), setup.machine.activity);
    return data.validator().judge(oneCall(moved, data.validator()));
  };
  if (const Judgement found = other.judge(sameAddress); !isRight(found.verdict)) {
    if (setup.validator().accepts(sameAddress)) {
      accuse(row, fault::kCached, "given new data at the same address, it repeats its old answer");
    } else if (isRight(onNewPorts(altered).verdict)) {
      accuse(row, fault::kCached,
             "it is wrong on new data at the same address, but right on that data elsewhere");
    } else if (setup.op.spec.isUsers()) {
      row.noteAudit(fault::kCached, Outcome::NotRun,
                    "it is wrong on rearranged inputs, which may not be valid for this op");
    } else {
      row.judgement = {Verdict::Wrong,
                       "right on this input, but not once its rows are moved along: " + found.reason,
                       {},
                       "",
                       found.rule};
    }
  } else if (const Judgement moved = onNewPorts(setup); !isRight(moved.verdict)) {
    accuse(row, fault::kCached, "it is wrong on the same data at a new address", moved);
  } else if (other.accepts(setup.validator().expected)) {
    row.noteAudit(fault::kCached, Outcome::NotRun, "the rearranged input has the same answer");
  } else {
    row.noteAudit(fault::kCached, Outcome::Passed);
  }
}

void auditStream(Setup& setup, BoundKernel& bound, Case& row) {
  if (!bound.onGpu()) return;
  if (underProfiler()) {
    row.noteAudit(fault::kOtherStream, Outcome::NotRun,
                  "the blocking kernel cannot be used under a profiler");
    return;
  }
  const auto phase = setup.machine.activity.phase("check in stream order");
  const Ports spare(setup.problem, bound.device());
  bound.poison(kFirstPoison);
  Validator& validator = setup.validator();
  if (validator.accepts(validator.completed(bound, bound.callInStreamOrder(spare, kFirstPoison)))) {
    row.noteAudit(fault::kOtherStream, Outcome::Passed);
  } else {
    accuse(row, fault::kOtherStream,
           bound.isPython()
               ? "it is right after a wait for the whole GPU, but not in the order of the current "
                 "stream; make its other streams wait for that one, and that one for them"
               : "it is right after a wait for the whole GPU, but not in the order of "
                 "call->stream; launch on that stream");
  }
}

Outputs auditTimedCalls(Setup& setup, BoundKernel& bound, Case& row) {
  // A function of tensors keeps its results where they cannot be poisoned, so it is given new data instead.
  const bool takesNewData = bound.returnsTensors() && std::ranges::any_of(row.audits, [](const Audit& audit) {
                              return audit.fault == fault::kCached && audit.outcome == Outcome::Passed;
                            });
  Validator& validator = (takesNewData ? setup.altered() : setup).validator();
  const auto phase = setup.machine.activity.phase("check again");
  const auto outputsAfter = [&](const auto& call) {
    bound.poisonOutputs(kSecondPoison);
    bound.device().synchronise();
    call();
    return validator.outputsOf(bound);
  };
  bound.ports().upload(validator.problem);
  Outputs outputs = outputsAfter([&] { bound.time({}); });
  if (const auto damage = findDamage(validator, bound)) {
    row.judgement = *damage;
    row.noteAudit(damage->fault, Outcome::Failed, "only while it was timed");
  } else if (!validator.accepts(outputs)) {
    accuse(row, fault::kTimedCall, "it is right when first called, but not after timing",
           validator.judge(outputs));
  } else if (row.series(mode::kGraph) == nullptr) {
    row.noteAudit(fault::kTimedCall, Outcome::Passed, "after timing");
  } else if (outputs = outputsAfter([&] { bound.timeReplay(); }); validator.accepts(outputs)) {
    row.noteAudit(fault::kTimedCall, Outcome::Passed, "after timing, and after a graph's replay");
  } else if (bound.usesTorch()) {
    std::erase_if(row.timings, [](const Series& series) { return series.mode == mode::kGraph; });
    row.noteAudit(fault::kTimedCall, Outcome::Passed,
                  "after timing; its graph is not the whole call, and is left out");
  } else {
    accuse(row, fault::kTimedCall, "it is right when launched, but not when replayed as a graph",
           validator.judge(outputs));
  }
  if (!takesNewData) return outputs;
  bound.ports().upload(setup.problem);
  if (!isRight(row.judgement.verdict)) row.judgement.worst.clear();
  return {};
}

void auditSpeed(Setup& setup, Case& row) {
  const double milliseconds = row.headline()->summary.median;
  const auto bytes = static_cast<double>(setup.op.minTrafficBytes(setup.problem));
  const Gpu* gpu = setup.machine.device(row.device).gpu();
  if (milliseconds > 0) row.metrics[metric::kEffectiveBandwidth] = 1000 * bytes / milliseconds;
  double moved = bytes;
  double most = kCoreBytesPerMs * torchThreads();
  if (gpu != nullptr || !row.workload.empty()) {
    double rate = 0;
    try {
      rate = setup.machine.copyBytesPerMs(row.device);
    } catch (const KernelError&) {
      row.noteAudit(fault::kPhysics, Outcome::NotRun,
                    "there is not enough free memory to measure the bandwidth");
      return;
    }
    row.metrics[metric::kMemoryBoundMs] = bytes / rate;
    row.metrics[metric::kBandwidthUtilisation] = bytes / rate / milliseconds;
    if (gpu != nullptr) most = kBandwidthMargin * rate;
  }
  if (gpu != nullptr) {
    const std::size_t written = setup.problem.outputBytes();
    moved -= static_cast<double>(std::min(written, gpu->cacheBytes()));  // which may stay in the cache
  }
  if (row.isReference()) return;
  if (moved <= most * milliseconds) {
    row.noteAudit(fault::kPhysics, Outcome::Passed);
  } else {
    accuse(row, fault::kPhysics,
           fmt::format("its minimum traffic is {}, and it took {}: that would be {:.3g} TB/s",
                       formatBytes(static_cast<std::size_t>(bytes)), formatTime(milliseconds),
                       bytes / milliseconds / 1e9));
  }
}

void inspectCall(BoundKernel& bound, Case& row) {
  if (!bound.onGpu()) {
    if (const auto peak = hostPeakOf(bound)) row.peakBytes = *peak + bound.workspaceBytes();
    return;
  }
  Profile profile;
  const int calls = row.headline()->summary.median < kShortCallMs ? kProfiledCalls : 1;
  const std::size_t ofTorch = torchPeakBytes(bound.device().index(), [&] {
    profile = bound.profile(calls);
    if (!profile.whyNot.empty()) bound.call();
  });
  row.peakBytes = bound.workspaceBytes() + std::max(ofTorch, profile.allocatedBytes);
  row.gpuWork = profile.work;
  if (!profile.work.empty()) row.tracedCall = profile.last;
  if (row.isReference()) return;
  if (!profile.whyNot.empty()) {
    row.noteAudit(fault::kLaunchFailed, Outcome::NotRun,
                  "CUDA reports no error, but its activity was not seen: " + profile.whyNot);
  } else if (profile.work.empty()) {
    accuse(row, fault::kLaunchFailed, "it reports success, but nothing ran on the GPU");
  } else if (!std::ranges::all_of(profile.work, &GpuWork::onOwnStream)) {
    row.noteAudit(fault::kOtherStream, Outcome::Passed, "it uses other streams too, and keeps them in order");
  }
}

}  // namespace ks
