#include "profiling/worker/case_runner.h"

#include <algorithm>

#include <fmt/format.h>
#include <utility>
#include "kernels/core/captured.h"
#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "kernels/core/workloads.h"
#include "profiling/model/measurements.h"
#include "profiling/model/wording.h"
#include "profiling/worker/audits.h"
#include "profiling/worker/degenerate.h"
#include "profiling/worker/edge_cases.h"
#include "profiling/worker/item_pictures.h"
#include "profiling/worker/roofline_data.h"
#include "profiling/worker/sampled_reference.h"
#include "profiling/worker/static_profile.h"
#include "profiling/worker/tensor_facts.h"
#include "profiling/worker/timing.h"

namespace ks {
namespace {

// Above a phase lie the ranges of the run, the op and the variant.
constexpr int kPhaseDepth = 3;

// Runs `body` inside the ranges of a case, and returns the verdict for what it throws.
template <class Body>
std::optional<Judgement> failureOf(Activity& activity, const std::string& run, const Case& row,
                                   const std::string& subject, Body body) {
  activity.restart();
  try {
    const Activity::Scope inRun(activity, "run " + run);
    const Activity::Scope inOp(activity, row.workload.empty() ? row.op : row.workload);
    const Activity::Scope inSubject(activity, subject);
    body();
    return std::nullopt;
  } catch (const UnsupportedError& error) {
    return Judgement{Verdict::Skipped, error.what(), {}};
  } catch (const InputError& error) {
    return Judgement{Verdict::Skipped, error.what(), {}};  // a standard workload that does not fit the sweep
  } catch (const MachineError&) {
    throw;
  } catch (const FaultError& error) {
    return error.judgement();
  } catch (const LaunchError& error) {
    Judgement judgement = faulty(fault::kLaunchFailed, error.what());
    judgement.verdict = Verdict::Error;
    return judgement;
  } catch (const std::bad_alloc&) {
    return Judgement{Verdict::Error, "out of host memory", {}};
  } catch (const std::exception& error) {
    return Judgement{Verdict::Error, error.what(), {}};
  }
}

void auditCall(Setup& setup, BoundKernel& bound, Case& row) {
  for (const auto audit : {auditStream, auditCaching}) {
    if (isRight(row.judgement.verdict)) audit(setup, bound, row);
  }
}

// What a Python variant did before it could run at its usual speed.
void notePreparation(PythonVariant& python, const Checked& checked, Case& row) {
  const auto [importMs, autotuningMs] = python.takePreparation();
  if (!checked.secondCallMs) return;
  const double onceMs = std::max(checked.firstCallMs - *checked.secondCallMs - autotuningMs, 0.0);
  constexpr double kWorthTellingMs = 100;
  if (!row.isReference() || importMs + onceMs > kWorthTellingMs)
    row.metrics[metric::kCompilationMs] = importMs + onceMs;
  if (autotuningMs > 0) row.metrics[metric::kAutotuningMs] = autotuningMs;
}

}  // namespace

void CaseRunner::forgetProblem() {
  setup_.reset();
  provisionalCases_.clear();
}

void CaseRunner::forget(const std::string& variant) {
  provisionalCases_.erase(variant);
  passedEdgeCases_.erase(variant);
}

void CaseRunner::releaseMemory() {
  if (setup_) setup_->releasePorts();
  machine_.releaseMemory();
}

// Once a row has been checked, it has the problem's own parameters.
bool CaseRunner::holdsProblemOf(const Task& task, const Case& row) const {
  return setup_ &&
         key_ ==
             ProblemKey{row.op, row.workload, &task.input, task.options.referenceDevice, task.options.keep} &&
         (row.params == askedParams_ || row.params == setup_->problem.params);
}

Setup& CaseRunner::setupFor(const Task& task, const Case& row) {
  if (holdsProblemOf(task, row)) return *setup_;
  const auto phase = machine_.activity.phase({"prepare", Phase::Kind::Reference});
  forgetProblem();
  const auto& [op, input, options, isCaptured] = task;
  try {
    Problem problem = !row.workload.empty()
                          ? workloadProblem(op, row.workload.substr(row.workload.find('/') + 1), input)
                      : isCaptured ? capturedProblem(op, input, row.params)
                                   : op.problem(input, row.params);
    machine_.device(options.referenceDevice).requireFreeMemory(problem.inputBytes() + problem.outputBytes());
    setup_ = std::make_unique<Setup>(machine_, op, std::move(problem), options.referenceDevice);
    setup_->samplesReference =
        !row.workload.empty() && outgrowsReference(op.spec, setup_->problem, options.referenceDevice);
  } catch (const MemoryError& error) {
    throw MachineError(fmt::format("{} does not fit at this size: {}", op.spec.name, error.what()));
  } catch (const std::bad_alloc&) {
    throw MachineError(fmt::format("there is not enough memory to make the inputs of {}", op.spec.name));
  }
  key_ = {row.op, row.workload, &input, options.referenceDevice, options.keep};
  askedParams_ = row.params;
  return *setup_;
}

CaseArrays CaseRunner::summarise(const Task& task, const Outputs& outputs, Case& row) {
  const auto phase = machine_.activity.phase("summarise");
  const Problem& problem = setup_->problem;
  const Outputs wide = widened(outputs);
  row.metrics = task.op.metrics(problem, wide);
  const Outputs& expected = setup_->validator().expected;
  noteTensors(task.op.spec, problem, expected, wide, row);
  CaseArrays arrays;
  if (task.options.keep == Keep::None) return arrays;
  arrays.picture = itemPictures(task.op, problem, expected, wide, row, task.options.keep == Keep::Full);
  const StoredArrays kept = task.op.keep(problem, wide, task.options.keep == Keep::Full);
  for (std::size_t port = 0; port < kept.outputs.size(); ++port) {
    const std::string& name = task.op.spec.outputs[port].name;
    arrays.outputs[name] = kept.outputs[port];
    row.outputStrides[name] = kept.strides.empty() ? 1 : kept.strides[port];
  }
  for (const auto* kind : {&kept.view, &problem.stored}) {
    for (const auto& [name, array] : *kind) arrays.picture[name] = array;
  }
  return arrays;
}

CaseArrays CaseRunner::check(const Task& task, Case& row) {
  const auto known = provisionalCases_.find(row.variant);
  if (known != provisionalCases_.end() && task.options.isInteractive && holdsProblemOf(task, row)) {
    const Case asked = std::exchange(row, known->second.row);
    row.group = asked.group;
    row.startMs = asked.startMs;
    row.build = asked.build;
    return known->second.arrays;
  }
  CaseArrays arrays = checkAnew(task, row);
  if (row.isProvisional && isRight(row.judgement.verdict)) provisionalCases_[row.variant] = {row, arrays};
  return arrays;
}

CaseArrays CaseRunner::checkAnew(const Task& task, Case& row) {
  CaseArrays arrays;
  const auto failure = failureOf(machine_.activity, task.options.runName, row, row.variant, [&] {
    if (!row.build) machine_.activity.trustCalls();
    Setup& setup = setupFor(task, row);
    row.params = setup.problem.params;
    if (row.isReference() && setup.samplesReference)
      throw UnsupportedError(
          "it is too slow at this size, so it checks only a sample of the cpu variant's answer, with which "
          "the others are compared");
    if (!row.isReference()) setup.validator();
    std::unique_ptr<BoundKernel> bound;
    Checked checked;
    PythonVariant* python = task.op.pythonOf(row.variant);
    if (python != nullptr) {
      python->forgetOtherShapes();
      python->takePreparation();
    }
    {
      const auto phase = machine_.activity.phase("check");
      bound = setup.bind(row.variant, row.device);
      checked = row.isReference() ? runReference(*bound) : ks::check(setup.validator(), *bound);
      if (row.isReference()) {
        setup.expect(checked.outputs);
        checked.judgement =
            findDamage(setup.validator(), *bound).value_or(setup.validator().judge(checked.outputs));
        // A second call tells its compilation from its time. After the first problem, the window does not
        // wait for one.
        const bool isFirst = calledReferences_.insert(row.op).second;
        if (python != nullptr && (isFirst || !task.options.isInteractive))
          checked.secondCallMs = bound->call();
      }
    }
    row.judgement = checked.judgement;
    row.firstCallMs = checked.firstCallMs;
    row.repeatable = checked.repeatable;
    row.workspaceBytes = bound->workspaceBytes();
    if (!row.isReference()) {
      noteChecks(task.op.spec, *bound, row);
      if (!task.options.isInteractive) auditCall(setup, *bound, row);
    }
    // A right kernel's answer is the reference's.
    if (isRight(row.judgement.verdict)) row.degenerate = whyDegenerate(task.op.spec, checked.outputs);
    if (!checked.outputs.empty()) arrays = summarise(task, checked.outputs, row);
    if (python != nullptr) notePreparation(*python, checked, row);
    if (task.options.isInteractive && isRight(row.judgement.verdict))
      takeFirstTime(*bound, checked.secondCallMs.value_or(checked.firstCallMs), row);
  });
  if (failure) row.judgement = *failure;
  row.ranges = machine_.activity.ranges();
  return arrays;
}

void CaseRunner::audit(const Task& task, Case& row) {
  const auto failure = failureOf(machine_.activity, task.options.runName, row, row.variant, [&] {
    if (!row.build) machine_.activity.trustCalls();
    Setup& setup = setupFor(task, row);
    setup.validator();
    const auto phase = machine_.activity.phase("audit");
    const auto bound = setup.bind(row.variant, row.device);
    runReference(*bound);
    auditCall(setup, *bound, row);
  });
  if (failure) row.judgement = *failure;
}

void CaseRunner::tryEdgeCases(const Task& task, Case& row) {
  const auto failure = failureOf(machine_.activity, task.options.runName, row, row.variant, [&] {
    const Activity::Scope all(machine_.activity, "edge cases");
    // Those of a sweep's groups are all the same, unless it varies the precision.
    auto& passed = passedEdgeCases_[row.variant];
    const std::string precision =
        row.params.contains("precision") ? toString(row.params.at("precision")) : "";
    const auto key = std::pair(row.op + " " + precision, row.edgeCases && row.edgeCases->isLong);
    if (passed.contains(key)) {
      row.edgeCases = passed.at(key);
    } else {
      runEdgeCases(machine_, task.op, task.options.referenceDevice, row);
      if (isRight(row.judgement.verdict) && row.edgeCases) passed[key] = *row.edgeCases;
    }
    runExactSums(setupFor(task, row), row);
  });
  // The row keeps the ranges down to that of the whole set, after those of its check.
  const double checkedMs = row.ranges.empty() ? 0 : row.ranges.front().endMs;
  for (const auto& [name, depth, start, end] : machine_.activity.ranges()) {
    if (depth <= kPhaseDepth) row.ranges.push_back({name, depth, start + checkedMs, end + checkedMs});
  }
  if (!failure) return;
  row.judgement = *failure;
  if (row.edgeCases && !row.edgeCases->failed.empty())
    row.judgement.reason = onEdgeCase(row.edgeCases->failed.back(), failure->reason);
}

void CaseRunner::timeOnDevice(const Task& task, std::span<Case> rows, Outputs& wrong) {
  std::vector<TimedVariant> timedVariants;
  for (Case& row : rows) {
    if (PythonVariant* python = task.op.pythonOf(row.variant)) python->forgetOtherShapes();
    timedVariants.push_back({&row, row.isReference() && (task.options.isSweep || task.op.spec.isUsers())});
  }
  const Budget usual = rows[0].workload.empty() ? Budget::interactive() : Budget::benchmark();
  timeTogether(*setup_, timedVariants, task.options.quick ? Budget::quick() : usual);
  for (auto& [row, withTransfers, bound] : timedVariants) {
    const Activity::Turn turn(machine_.activity, row->variant, "audit");
    Outputs outputs;
    if (bound && !row->isReference()) outputs = auditTimedCalls(*setup_, *bound, *row);
    if (!isRight(row->judgement.verdict)) wrong = outputs;
    if (isRight(row->judgement.verdict)) auditSpeed(*setup_, *row);
    if (!isRight(row->judgement.verdict)) return;
    noteRooflineData(*setup_, *row, task.options.quick);
  }
  const auto phase = machine_.activity.phase(rows[0].device.isCpu() ? "memory" : "CUPTI");
  for (auto& [row, withTransfers, bound] : timedVariants) {
    const Activity::Turn turn(machine_.activity, row->variant, "inspect");
    if (bound) inspectCall(*bound, *row);
  }
}

CaseArrays CaseRunner::time(const Task& task, std::vector<Case>& rows) {
  const auto isWrong = [](const Case& row) { return !isRight(row.judgement.verdict); };
  CaseArrays arrays;
  const auto failure = failureOf(machine_.activity, task.options.runName, rows[0], "interleaved", [&] {
    machine_.activity.trustCalls();
    setupFor(task, rows[0]).validator();
    std::ranges::stable_sort(rows, std::greater(), &Case::device);
    Outputs wrong;
    for (std::span<Case> rest = rows; !rest.empty() && std::ranges::none_of(rows, isWrong);) {
      const auto count = std::ranges::count(rest, rest[0].device, &Case::device);
      timeOnDevice(task, rest.first(count), wrong);
      rest = rest.subspan(count);
    }
    if (!wrong.empty()) arrays = summarise(task, wrong, *std::ranges::find_if(rows, isWrong));
  });
  if (failure) {
    const auto blamed = std::ranges::find(rows, machine_.activity.variant(), &Case::variant);
    (blamed != rows.end() ? *blamed : rows[0]).judgement = *failure;
  }
  if (const auto failed = std::ranges::find_if(rows, isWrong); failed != rows.end()) {
    rows = {*failed};
    rows[0].timings.clear();
    rows[0].stages.clear();
    rows[0].roofline.reset();
    rows[0].timingNote.clear();
    std::erase_if(rows[0].metrics, [](const auto& metric) { return isMeasurement(metric.first); });
  }
  return arrays;
}

void CaseRunner::trace(const Task& task, Case& row) {
  constexpr double kShortCallMs = 20;
  Activity& activity = machine_.activity;
  const auto failure = failureOf(activity, task.options.runName, row, row.variant, [&] {
    const auto bound = setupFor(task, row).bind(row.variant, row.device);
    {
      const auto phase = activity.phase("warm-up");
      bound->poison(kFirstPoison);
      bound->call();
    }
    const auto phase = activity.phase(rangeNameOf(row));
    for (int left = row.headline()->summary.median < kShortCallMs ? 3 : 1; left > 0; --left) {
      const Activity::Scope call(activity, "call");
      bound->call();
    }
  });
  if (failure) row.judgement = *failure;
}

double CaseRunner::profile(const Task& task, Case& row) {
  double minTrafficBytes = 0;
  const auto failure = failureOf(machine_.activity, task.options.runName, row, row.variant, [&] {
    Setup& setup = setupFor(task, row);
    minTrafficBytes = static_cast<double>(task.op.textbookBytes(setup.problem));
    const auto bound = setup.bind(row.variant, row.device);
    const auto phase = machine_.activity.phase("profile");
    bound->poison(kFirstPoison);
    // libtorch's first call may choose algorithms, with launches of its own.
    if (bound->usesTorch()) bound->call();
    bound->device().gpu()->expose([&] { bound->call(); });
  });
  if (failure) row.judgement = *failure;
  return minTrafficBytes;
}

KernelProfile CaseRunner::disassemble(const Task& task, Case& row) {
  std::vector<std::string> cubins;
  const auto failure = failureOf(machine_.activity, task.options.runName, row, row.variant, [&] {
    if (row.isReference()) return;  // libtorch has no line information
    cubins = machine_.device(row.device).gpu()->modulesOf([&] {
      const auto bound = setupFor(task, row).bind(row.variant, row.device);
      bound->poison(kFirstPoison);
      bound->call();
    });
  });
  if (failure) row.judgement = *failure;
  return staticProfileOf(row.gpuWork, cubins);
}

Problem CaseRunner::failingProblem(const Task& task, const Case& row, const std::string& edgeCase,
                                   bool shrink) {
  machine_.activity.restart();
  const Problem problem = edgeCase.empty()
                              ? setupFor(task, row).problem
                              : edgeCaseNamed(task.op, [&] { return setupFor(task, row).problem; }, edgeCase);
  return shrink ? shrunk(machine_, task.op, problem, task.options.referenceDevice, row)
                : asCaptured(task.op, problem);
}

}  // namespace ks
