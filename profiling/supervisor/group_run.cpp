#include "profiling/supervisor/group_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>
#include "profiling/model/wording.h"

namespace ks {
namespace {

// The first report of compute-sanitizer's in a log, on one line; or blank.
std::string sanitizerFinding(const std::string& log) {
  constexpr std::string_view kMargin = "========= ";
  const auto start = log.find(std::string(kMargin) + "Invalid ");
  std::istringstream lines(start == std::string::npos ? "" : log.substr(start));
  std::string finding;
  for (std::string line;
       std::getline(lines, line) && line.size() > kMargin.size() && line.starts_with(kMargin);)
    finding +=
        (finding.empty() ? "" : " ") + line.substr(std::min(line.size(), line.find_first_not_of("= ")));
  return finding;
}

using Step = message::RunCases::Step;

class GroupRun {
 public:
  GroupRun(RunContext& context, const Group& group, int index)
      : context_(context),
        request_(context.request),
        connection_(context.connection),
        group_(group),
        index_(index) {}

  void run() {
    std::vector<Case> rows;
    for (const auto& variant : group_.variants) {
      Case& row = rows.emplace_back(validate(variant));
      if (!row.isProvisional) finishValidating(variant, row);
      context_.writer.append(row);
      ++context_.done;
      context_.observer.folderChanged(context_.writer.folder());
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].isProvisional) confirm(group_.variants[i], rows[i]);
    }
    if (connection_.hasPool() && hasLostWorker_ && context_.done == context_.total) warmUp(rows[0]);
    std::vector<Case> right;
    std::ranges::copy_if(rows, std::back_inserter(right),
                         [](const Case& row) { return isRight(row.judgement.verdict); });
    connection_.awaitSpare();
    context_.observer.localGpuTimed(!request_.device.isCpu() && request_.placement.launcher.empty());
    while (!right.empty()) time(right);
    context_.observer.localGpuTimed(false);
  }

 private:
  double nowMs() const {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - context_.start)
        .count();
  }

  DeviceId deviceFor(const VariantSpec& variant) const {
    if (variant.device == DeviceKind::Cuda && request_.device.isCpu()) return DeviceId::cuda();
    return variant.device == DeviceKind::Cpu ? DeviceId::cpu() : request_.device;
  }

  std::string whySkipped(const VariantSpec& variant) const {
    if (!variant.unavailable.empty()) return variant.unavailable;
    if (variant.device == DeviceKind::Cuda && request_.device.isCpu()) return "the chosen device is the CPU";
    return referenceFailure_.empty()
               ? ""
               : "there is no reference output to compare it with: " + referenceFailure_;
  }

  template <class Question>
  Message ask(Question question, const std::string& subject, int done) {
    question.settings = context_.caseSettings();
    const std::string title =
        fmt::format("{} {}", group_.workload.empty() ? group_.spec.name : group_.workload, subject);
    return askAbout(connection_, group_, std::move(question), [&](const Phase& phase) {
      context_.observer.progress({RunProgress::Step::Running, title, phase.label, done, context_.total});
    });
  }

  std::string causeOf(const WorkerLost& lost) const {
    return lost.verdict == Verdict::Timeout ? fmt::format("no answer within {:g} s", request_.timeoutSeconds)
                                            : lost.what();
  }

  Judgement judgementOf(const WorkerLost& lost) const {
    const std::string what = causeOf(lost);
    const std::string& phase = connection_.phase().label;
    return {lost.verdict, phase.empty() ? what : fmt::format("{}, in the phase '{}'", what, phase), {}};
  }

  void storeArrays(const Message& result, Case& row) {
    for (const auto& [port, array] : result.arrays) row.outputs[port] = context_.writer.store(port, array);
    for (const auto& [name, array] : result.pictureArrays)
      row.view[name] = context_.writer.store(name, array);
  }

  // Takes the worker's log, and after a failure ends the worker: its CUDA context or its heap may be damaged
  // in ways that would be blamed on the next kernel.
  void settle(Case& row) {
    row.log += connection_.takeLog();
    if (const std::string finding = request_.placement.sanitize ? sanitizerFinding(row.log) : "";
        !finding.empty()) {
      row.judgement = faulty(fault::kOutOfBounds, "compute-sanitizer: " + finding);
      row.noteAudit(fault::kOutOfBounds, Audit::Outcome::Failed, finding);
    }
    if (!isFailure(row.judgement.verdict)) return;
    connection_.drop();
    hasLostWorker_ = true;
    if (group_.spec.shipsInPyTorch(row.variant) && row.judgement.verdict == Verdict::Wrong)
      row.judgement = {
          Verdict::Skipped, "it does not match the reference on this input: " + row.judgement.reason, {}};
    // A fresh worker runs the reference again. If that fails too, it is not this variant's fault.
    if (!row.isReference() && connection_.phase().kind == Phase::Kind::Reference) {
      referenceFailure_ = row.judgement.reason;
      row.judgement = {Verdict::Skipped, whySkipped({}), {}};
    }
  }

  void exchange(Step step, Case& row) {
    const Message answer = ask(message::RunCases{.step = step, .cases = {row}}, row.variant,
                               std::min(context_.done, context_.total - 1));
    row = answer.expect<message::Result>().cases.at(0);
    storeArrays(answer, row);
  }

  void check(Step step, Case& row) {
    try {
      exchange(step, row);
    } catch (const WorkerLost& lost) {
      row.judgement = judgementOf(lost);
    }
    settle(row);
  }

  // A case on which the reference ends the worker is left out, and the set starts again.
  void runEdgeCases(Case& row) {
    EdgeCaseResults asked{.isLong = request_.stress};
    for (bool again = true; std::exchange(again, false);) {
      row.edgeCases = asked;
      try {
        exchange(Step::EdgeCases, row);
      } catch (const WorkerLost& lost) {
        const Phase phase = connection_.phase();
        if (phase.kind == Phase::Kind::EdgeCaseReference && !asked.leftOut.contains(phase.edgeCase)) {
          asked.leftOut[phase.edgeCase] = "the reference failed: " + causeOf(lost);
          connection_.drop();
          again = true;
        } else if (phase.kind == Phase::Kind::EdgeCase) {
          asked.failed = {phase.edgeCase};
          row.edgeCases = asked;
          row.judgement = {lost.verdict, onEdgeCase(phase.edgeCase, causeOf(lost)), {}};
        } else {
          row.judgement = judgementOf(lost);
        }
      }
    }
    settle(row);
  }

  Case blankRow(const VariantSpec& variant) const {
    Case row;
    row.op = group_.spec.name;
    row.variant = variant.name;
    row.device = deviceFor(variant);
    row.workload = group_.workload;
    row.params = group_.params;
    row.build = context_.extensions.buildOf(variant.name);
    row.group = index_;
    row.startMs = nowMs();
    return row;
  }

  Case validate(const VariantSpec& variant) {
    Case row = blankRow(variant);
    if (const Judgement* failure = context_.extensions.failureOf(variant.name)) {
      row.judgement = *failure;
    } else if (const std::string why = whySkipped(variant); !why.empty()) {
      row.judgement = {Verdict::Skipped, why, {}};
    } else {
      check(Step::Check, row);
      if (!isRight(row.judgement.verdict)) dropFirstTime(row);
    }
    return row;
  }

  static void dropFirstTime(Case& row) {
    row.isProvisional = false;
    row.timings.clear();
  }

  void finishValidating(const VariantSpec& variant, Case& row) {
    if (!getsEdgeCases(variant) || context_.extensions.failureOf(variant.name) != nullptr) return;
    if (isRight(row.judgement.verdict)) runEdgeCases(row);
    if (isFailure(row.judgement.verdict) && (request_.stress || row.edgeCases)) saveFailure(row);
  }

  // If it is still right, its line stays provisional until it has been timed.
  void confirm(const VariantSpec& variant, Case& row) {
    dropFirstTime(row);
    if (!row.isReference()) check(Step::Audit, row);
    finishValidating(variant, row);
    if (isRight(row.judgement.verdict)) return;
    context_.writer.revise({&row, 1});
    context_.observer.folderChanged(context_.writer.folder());
  }

  // The worker that has taken a failed one's place checks the reference now, so that the next save need not
  // wait for that.
  void warmUp(const Case& reference) {
    if (!isRight(reference.judgement.verdict)) return;
    try {
      const Message answer = ask(message::RunCases{.cases = {blankRow(group_.variants[0])}},
                                 reference.variant, context_.done - 1);
      connection_.takeLog();
      if (isRight(answer.expect<message::Result>().cases.at(0).judgement.verdict)) return;
    } catch (const WorkerLost&) {
      connection_.takeLog();
    }
    connection_.drop();
  }

  // The user's kernels. `--stress` adds the variants that were asked for by name, or all if the user has
  // none.
  bool getsEdgeCases(const VariantSpec& variant) const {
    if (!request_.edgeCases || variant.name == kReference || variant.name == kReferenceOnCpu) return false;
    if (group_.spec.shipsInPyTorch(variant.name)) return false;
    if (!variant.file.empty()) return true;
    return request_.stress && (!request_.variants.empty() || group_.variants[1].file.empty());
  }

  void saveFailure(Case& row) {
    const bool isWrong = row.judgement.verdict == Verdict::Wrong;
    const auto failed = row.edgeCases.value_or(EdgeCaseResults()).failed;
    const std::string edgeCase = failed.empty() ? "" : (isWrong ? failed.front() : failed.back());
    // A kernel that ends or stalls the worker cannot be tried over and over, so its input is saved as it is.
    if (!isWrong || !request_.stress || !reproduce(row, edgeCase, true)) reproduce(row, edgeCase, false);
  }

  bool reproduce(Case& row, const std::string& edgeCase, bool shrink) {
    bool answered = true;
    try {
      const Message answer = ask(message::Reproduce{.failed = row, .edgeCase = edgeCase, .shrink = shrink},
                                 row.variant, context_.done);
      const auto& [params, sizes] = answer.expect<message::Reproduction>();
      row.replay = {context_.writer.storeFailure(row, answer.arrays), sizes, replayCommand(row, params)};
    } catch (const WorkerLost&) {
      answered = false;
    } catch (const InputError& error) {
      row.judgement.reason += fmt::format("; its input cannot be saved: {}", error.what());
    }
    if (shrink || !answered) connection_.drop();
    return answered;
  }

  // The saved input is a problem of its own, so the run's inputs, settings and workload do not carry over.
  Argv replayCommand(Case row, const Params& params) const {
    RunArguments arguments;
    arguments.device = request_.device;
    arguments.placement = request_.placement;
    arguments.tolerance = request_.tolerance;
    arguments.backward = context_.extensions.isBackward(row.op);
    arguments.isFromPython = request_.isFromPython;
    for (const auto& [name, value] : params) arguments.settings.push_back({name, {}});
    row.params = params;
    row.workload.clear();
    return commandFor(narrowedTo(arguments, context_.manifest.opArgument(row), row));
  }

  // Takes out of `rows` those that are done: all, or the one that failed.
  void time(std::vector<Case>& rows) {
    std::vector<Case> finished;
    try {
      const Message answer =
          ask(message::RunCases{.step = Step::Time, .cases = rows}, "timing", context_.done - 1);
      const auto& [cases, ranges, profile] = answer.expect<message::Result>();
      finished = cases;
      Case& first = finished.at(0);
      storeArrays(answer, first);
      const double began = nowMs() - ranges.at(0).endMs;
      const double shift = began - first.startMs;
      for (Case& row : finished) {
        if (row.tracedCall) row.tracedCall->startMs += began - row.startMs;
      }
      for (const auto& [name, depth, start, end] : ranges)
        first.ranges.push_back({name, depth, start + shift, end + shift});
    } catch (const WorkerLost& lost) {
      const auto blamed = std::ranges::find(rows, connection_.phase().variant, &Case::variant);
      finished = {blamed != rows.end() ? *blamed : rows[0]};
      finished[0].judgement = judgementOf(lost);
    }
    settle(finished[0]);
    context_.writer.revise(finished);
    std::erase_if(
        rows, [&](const Case& row) { return std::ranges::count(finished, row.variant, &Case::variant) > 0; });
    context_.observer.folderChanged(context_.writer.folder());
  }

  RunContext& context_;
  const Request& request_;
  Connection& connection_;
  const Group& group_;
  int index_;
  std::string referenceFailure_;
  bool hasLostWorker_ = false;
};

}  // namespace

message::CaseSettings RunContext::caseSettings() const {
  return {
      .runName = writer.folder().filename().string(),
      .referenceDevice = request.device,
      .keep = request.bench ? Keep::None : request.keep,
      .quick = request.quick,
      .isSweep = std::ranges::any_of(request.settings, [](const auto& set) { return set.second.size() > 1; }),
      .isInteractive = connection.hasPool()};
}

void runGroup(RunContext& context, const Group& group, int index) { GroupRun(context, group, index).run(); }

}  // namespace ks
