#include "profiling/supervisor/counters_pass.h"

#include <fmt/format.h>

#include <algorithm>

#include "profiling/counters/diagnosis.h"
#include "profiling/counters/ncu.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

bool isTimedOnGpu(const Case& row) { return row.device.isGpu() && row.headline() != nullptr; }

bool isChosen(const RunArguments& arguments, std::span<const Case> group, const Case& row) {
  const auto isIn = [&](const std::vector<std::string>& names) {
    return std::ranges::count(names, row.variant) > 0;
  };
  if (!arguments.ncuVariants.empty()) return isIn(arguments.ncuVariants);
  const bool hasUserKernel =
      std::ranges::any_of(group, [](const Case& each) { return each.build.has_value(); });
  // Beside a user's kernel, `--variant reference` is how the built-in kernels are left out.
  if (hasUserKernel) return row.build || (isIn(arguments.variants) && !row.isReference());
  return arguments.variants.empty() || isIn(arguments.variants);
}

class CountersPass {
 public:
  CountersPass(RunContext& context, const Plan& plan) : context_(context), plan_(plan) {}

  void run() {
    std::vector<Case> rows = casesToProfile(context_.request, Run::load(context_.writer.folder()).cases);
    if (rows.empty())
      noteProblem("Nsight Compute profiled nothing, since none of the chosen variants was timed on a GPU.");
    for (Case& row : rows) {
      context_.observer.progress({RunProgress::Step::Profiling, "Nsight Compute", rangeNameOf(row)});
      if (!areCountersAvailable_ || !attempt(&CountersPass::profile, row))
        attempt(&CountersPass::disassemble, row);
      context_.writer.revise({&row, 1});
      context_.observer.folderChanged(context_.writer.folder());
    }
  }

 private:
  void noteProblem(const std::string& problem) {
    if (!std::exchange(hasProblem_, true)) context_.writer.noteCountersProblem(problem);
  }

  bool attempt(void (CountersPass::*step)(Case&), Case& row) {
    try {
      (this->*step)(row);
      return true;
    } catch (const ConnectionLost&) {
      throw;
    } catch (const std::runtime_error& error) {
      noteProblem(error.what());
      context_.connection.drop();
      return false;
    }
  }

  Message ask(message::RunCases::Step step, const Case& row) {
    Message answer = askAbout(context_.connection, plan_.groups.at(row.group),
                              message::RunCases{step, {}, context_.caseSettings(), {row}});
    if (const Judgement& judgement = answer.expect<message::Result>().cases.at(0).judgement;
        !isRight(judgement.verdict))
      throw MachineError(
          fmt::format("While it was profiled, {} failed: {}.", rangeNameOf(row), judgement.reason));
    return answer;
  }

  void profile(Case& row) {
    std::optional<double> minTrafficBytes;
    std::string failure;
    int launches = 0;
    for (const GpuWork& work : row.gpuWork)
      launches += work.isKernel() || work.name == kOtherGpuWork ? work.launches : 0;
    const Message answer = context_.connection.record({message::Record::Tool::Ncu, launches}, [&] {
      try {
        const Message result = ask(message::RunCases::Step::Profile, row);
        minTrafficBytes = result.expect<message::Result>().profile.counters.minTrafficBytes;
      } catch (const ConnectionLost&) {
        throw;
      } catch (const MachineError& error) {
        failure = error.what();  // ncu's own message comes with its recording, and says more
      }
    });
    const auto& recording = answer.expect<message::Recording>();
    if (!recording.problem.empty()) {
      areCountersAvailable_ = !recording.isLasting;
      throw MachineError(recording.problem);
    }
    if (!failure.empty()) throw MachineError(failure);
    KernelProfile profile = recording.profile;
    profile.counters.minTrafficBytes = minTrafficBytes;
    mergeLaunches(profile, row.gpuWork, launches > kMaxProfiledLaunches);
    const auto report = answer.arrays.at(message::Recording::kNcuReport).bytes();
    profile.counters.report = context_.writer.storeCounters(
        row, ".ncu-rep", {reinterpret_cast<const char*>(report.data()), report.size()});
    store(profile, row);
  }

  // In a fresh worker, which sees the row's modules being loaded.
  void disassemble(Case& row) {
    context_.connection.drop();
    KernelProfile profile = ask(message::RunCases::Step::Disassemble, row).expect<message::Result>().profile;
    profile.counters.smCount = context_.manifest.machine.find(row.device)->smCount.value_or(0);
    store(profile, row);
    context_.connection.drop();
  }

  void store(KernelProfile& profile, Case& row) {
    // The text that was compiled, in case the user has saved the file since.
    const auto compiled = context_.extensions.sourceTexts();
    for (auto& [path, text] : profile.listing.sources) {
      if (compiled.contains(path)) text = compiled.at(path);
    }
    profile.counters.listing = context_.writer.storeListing(row, profile.listing);
    attachProfile(profile, row);
  }

  RunContext& context_;
  const Plan& plan_;
  bool areCountersAvailable_ = true;
  bool hasProblem_ = false;
};

}  // namespace

std::vector<Case> casesToProfile(const RunArguments& arguments, std::span<const Case> cases) {
  std::vector<Case> chosen;
  for (const auto group : groupsOf(cases)) {
    const Case* fastest = nullptr;
    const std::size_t before = chosen.size();
    for (const Case& row : group) {
      if (!isTimedOnGpu(row)) continue;
      if (fastest == nullptr || medianOf(row.headline()) < medianOf(fastest->headline())) fastest = &row;
      if (isChosen(arguments, group, row)) chosen.push_back(row);
    }
    if (chosen.size() > before && !isChosen(arguments, group, *fastest)) chosen.push_back(*fastest);
  }
  return chosen;
}

void collectCounters(RunContext& context, const Plan& plan) { CountersPass(context, plan).run(); }

}  // namespace ks
