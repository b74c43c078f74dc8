#include "profiling/measure/case_runner.h"

#include <fmt/format.h>

#include "kernels/api/captured.h"
#include "kernels/api/error.h"
#include "kernels/api/precision.h"

namespace ks {
namespace {

// Larger ones would make a run too large to mail.
constexpr std::size_t kMostStoredBytes = 4'000'000;

Problem problemOf(const Op& op, const Arrays& input, const CaseOptions& options, const Case& row) {
  if (!row.workload.empty()) return op.workload(row.workload.substr(row.workload.find('/') + 1), input);
  return options.captured ? capturedProblem(op, input, row.params) : op.problem(input, row.params);
}

}  // namespace

Device& CaseRunner::device(const std::string& id) {
  auto& device = devices_[id];
  if (!device) device = openDevice(id);
  return *device;
}

Arrays CaseRunner::run(const Op& op, const Arrays& input, const CaseOptions& options, Case& row) {
  Arrays arrays;
  activity_.restart();
  try {
    const Activity::Scope inRun(activity_, "run " + options.run);
    const Activity::Scope inOp(activity_, row.workload.empty() ? row.op : row.workload);
    const Activity::Scope inVariant(activity_, row.variant);
    if (row.group != group_) {
      const auto phase = activity_.phase("prepare");
      expected_.clear();
      problem_ = problemOf(op, input, options, row);
      group_ = row.group;
    }
    row.params = problem_.params;
    const Outputs outputs = widened(checkAndTime(op, options, row));

    const auto phase = activity_.phase("summarise");
    row.metrics = op.metrics(problem_, outputs);
    if (!row.workload.empty()) addFloor(op, row);
    if (options.keep != "none") {
      const Kept kept = op.keep(problem_, outputs, options.keep == "full");
      row.outputStride = kept.stride;
      for (std::size_t port = 0; port < kept.outputs.size(); ++port) {
        arrays["outputs/" + op.spec.outputs[port].name] = kept.outputs[port];
      }
      for (const auto& [name, array] : kept.view) arrays["view/" + name] = array;
      for (const auto& [name, array] : problem_.stored) {
        if (options.keep == "full" || array.bytes().size() <= kMostStoredBytes)
          arrays["view/" + name] = array;
      }
    }
  } catch (const UnsupportedError& error) {
    row.judgement = {Verdict::Skipped, error.what(), {}};
  } catch (const InputError& error) {
    row.judgement = {Verdict::Skipped, error.what(), {}};  // a standard workload that does not fit the sweep
  } catch (const std::bad_alloc&) {
    row.judgement = {Verdict::Error, "out of host memory", {}};
  } catch (const std::exception& error) {
    row.judgement = {Verdict::Error, error.what(), {}};
  }
  if (!isRight(row.judgement.verdict)) {
    row.timings.clear();
    row.stages.clear();
  }
  row.ranges = activity_.ranges();
  return arrays;
}

void CaseRunner::addFloor(const Op& op, Case& row) {
  if (row.headline() == nullptr || !isRight(row.judgement.verdict)) return;
  const std::size_t bytes = op.leastBytes(problem_);
  if (bytes == 0) return;
  if (!copyRates_.contains(row.device)) copyRates_[row.device] = copyBytesPerMs(device(row.device));
  const double floorMs = static_cast<double>(bytes) / copyRates_[row.device];
  row.metrics["floor_ms"] = floorMs;
  row.metrics["of_floor"] = floorMs / row.headline()->summary.median;
}

Outputs CaseRunner::checkAndTime(const Op& op, const CaseOptions& options, Case& row) {
  if (!row.isReference() && expected_.empty()) {
    const auto phase = activity_.phase(std::string(kReference));
    Trial reference(op, std::string(kReference), problem_, device(options.referenceDevice), activity_);
    expected_ = runReference(reference).outputs;
  }

  std::optional<Trial> trial;
  Checked checked;
  {
    const auto phase = activity_.phase("check");
    trial.emplace(op, row.variant, problem_, device(row.device), activity_);
    checked = row.isReference() ? runReference(*trial) : check(op, problem_, expected_, *trial);
    if (row.isReference()) checked.judgement = compare(op, problem_, checked.outputs, checked.outputs);
  }
  if (row.isReference()) expected_ = checked.outputs;
  row.judgement = checked.judgement;
  row.firstCallMs = checked.firstCallMs;
  row.workspaceBytes = trial->workspaceBytes();
  if (!isRight(row.judgement.verdict)) return checked.outputs;

  timeTrial(*trial, options.budget, options.plainEvents, activity_, row);
  row.stages = timeStages(*trial, trial->stageNames(), options.budget, activity_);

  // The calls that were timed must be as right as the one that was checked.
  const auto phase = activity_.phase("check again");
  Outputs timed = trial->outputs();
  if (timed == checked.outputs) return timed;
  Judgement again = compare(op, problem_, expected_, timed);
  if (isRight(again.verdict)) return checked.outputs;
  again.reason = "right when first called, but not after timing: " + again.reason;
  row.judgement = std::move(again);
  return timed;
}

}  // namespace ks
