#include "profiling/supervisor/group_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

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

class GroupRun {
 public:
  GroupRun(RunContext& context, const Group& group, int index)
      : context_(context),
        request_(context.request),
        link_(context.connection),
        group_(group),
        index_(index) {}

  void run() {
    std::vector<Case> right;
    for (const auto& variant : group_.variants) {
      const Case row = judge(variant);
      context_.writer.append(row);
      if (isRight(row.judgement.verdict)) right.push_back(row);
      ++context_.done;
      context_.observer.folderChanged(context_.writer.folder());
    }
    context_.observer.localGpuTimed(request_.device != "cpu" && request_.placement.launcher.empty());
    while (!right.empty()) time(right);
    context_.observer.localGpuTimed(false);
  }

 private:
  double nowMs() const {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - context_.start)
        .count();
  }

  std::string deviceFor(const VariantSpec& variant) const {
    if (variant.device == "cuda" && request_.device == "cpu") return "cuda";
    return variant.device == "cpu" ? "cpu" : request_.device;
  }

  std::string whySkipped(const VariantSpec& variant) const {
    if (!variant.unavailable.empty()) return variant.unavailable;
    if (variant.device == "cuda" && request_.device == "cpu") return "the chosen device is the CPU";
    return referenceFailure_.empty() ? "" : "there is no reference to judge it by: " + referenceFailure_;
  }

  Message ask(const char* type, Json body, const std::string& subject, int done) {
    body.update(context_.options());
    const std::string title =
        fmt::format("{} {}", group_.workload.empty() ? group_.spec.name : group_.workload, subject);
    return askAbout(link_, group_, {type, std::move(body)}, [&](const std::string& phase) {
      context_.observer.progress(done, context_.total, title, phase);
    });
  }

  std::string causeOf(const WorkerLost& lost) const {
    return lost.verdict == Verdict::Timeout ? fmt::format("no answer within {:g} s", request_.timeoutSeconds)
                                            : lost.what();
  }

  Judgement judgementOf(const WorkerLost& lost) const {
    const std::string what = causeOf(lost);
    return {lost.verdict,
            link_.phase().empty() ? what : fmt::format("{}, in the phase '{}'", what, link_.phase()),
            {}};
  }

  void storeArrays(const Arrays& arrays, Case& row) {
    for (const auto& [key, array] : arrays) {
      const std::string name = key.substr(key.find('/') + 1);
      (key.starts_with("outputs/") ? row.outputs : row.view)[name] = context_.writer.store(name, array);
    }
  }

  // Takes the worker's log, and after a failure ends the worker: its CUDA context or its heap may be damaged
  // in ways that would be blamed on the next kernel.
  void settle(Case& row) {
    row.log += link_.takeLog();
    if (const std::string finding = request_.placement.sanitize ? sanitizerFinding(row.log) : "";
        !finding.empty()) {
      row.judgement = faulty(fault::kOutOfBounds, "compute-sanitizer: " + finding);
      row.noteAudit(fault::kOutOfBounds, Audit::Outcome::Failed, finding);
    }
    if (!isFailure(row.judgement.verdict)) return;
    link_.drop();
    // A fresh worker runs the reference again. If that fails too, it is not this variant's fault.
    if (!row.isReference() && link_.phase() == kReference) {
      referenceFailure_ = row.judgement.reason;
      row.judgement = {Verdict::Skipped, whySkipped({}), {}};
    }
  }

  void exchange(const char* type, Case& row) {
    const Message answer = ask(type, {{"cases", Json::array({toJson(row)})}}, row.variant, context_.done);
    row = caseFromJson(answer.body.at("cases").at(0));
    storeArrays(answer.arrays, row);
  }

  void check(Case& row) {
    try {
      exchange("check", row);
    } catch (const WorkerLost& lost) {
      row.judgement = judgementOf(lost);
    }
    settle(row);
  }

  // The name of the edge case, if the worker's last phase has that prefix.
  std::optional<std::string> edgeCaseIn(std::string_view prefix) const {
    if (!link_.phase().starts_with(prefix)) return std::nullopt;
    return link_.phase().substr(prefix.size());
  }

  // A case on which the reference ends the worker is left out, and the set starts again.
  void runEdgeCases(Case& row) {
    Stress asked{.isLong = request_.stress};
    for (bool again = true; std::exchange(again, false);) {
      row.stress = asked;
      try {
        exchange("stress", row);
      } catch (const WorkerLost& lost) {
        if (const auto name = edgeCaseIn(kEdgeReferencePhase); name && !asked.leftOut.contains(*name)) {
          asked.leftOut[*name] = "the reference failed: " + causeOf(lost);
          link_.drop();
          again = true;
        } else if (const auto failed = edgeCaseIn(kEdgeCasePhase)) {
          asked.failed = {*failed};
          row.stress = asked;
          row.judgement = {lost.verdict, onEdgeCase(*failed, causeOf(lost)), {}};
        } else {
          row.judgement = judgementOf(lost);
        }
      }
    }
    settle(row);
  }

  Case judge(const VariantSpec& variant) {
    Case row;
    row.op = group_.spec.name;
    row.variant = variant.name;
    row.device = deviceFor(variant);
    row.workload = group_.workload;
    row.params = group_.params;
    row.group = index_;
    row.startMs = nowMs();
    if (const Judgement* failure = context_.extensions.failureOf(variant.name)) {
      row.judgement = *failure;
    } else if (const std::string why = whySkipped(variant); !why.empty()) {
      row.judgement = {Verdict::Skipped, why, {}};
    } else {
      check(row);
      if (!getsEdgeCases(variant)) return row;
      if (isRight(row.judgement.verdict)) runEdgeCases(row);
      if (isFailure(row.judgement.verdict) && (request_.stress || row.stress)) saveFailure(row);
    }
    return row;
  }

  // The user's kernels. `--stress` adds the variants that were asked for by name, or all if the user has
  // none.
  bool getsEdgeCases(const VariantSpec& variant) const {
    if (!request_.edgeCases || variant.name == kReference || variant.name == kReferenceOnCpu) return false;
    if (!variant.file.empty()) return true;
    return request_.stress && (!request_.variants.empty() || group_.variants[1].file.empty());
  }

  void saveFailure(Case& row) {
    const bool isWrong = row.judgement.verdict == Verdict::Wrong;
    const Argv failed = row.stress ? row.stress->failed : Argv();
    const std::string edgeCase = failed.empty() ? "" : (isWrong ? failed.front() : failed.back());
    // A kernel that ends or stalls the worker cannot be tried over and over, so its input is saved as it is.
    if (!isWrong || !request_.stress || !reproduce(row, edgeCase, true)) reproduce(row, edgeCase, false);
  }

  bool reproduce(Case& row, const std::string& edgeCase, bool shrink) {
    bool answered = true;
    try {
      const Message answer = ask(
          "reproduce", {{"cases", Json::array({toJson(row)})}, {"edge_case", edgeCase}, {"shrink", shrink}},
          row.variant, context_.done);
      row.replay = {context_.writer.storeFailure(row, answer.arrays), answer.body.at("sizes"),
                    replayWords(row, answer.body.at("params"))};
    } catch (const WorkerLost&) {
      answered = false;
    } catch (const InputError& error) {
      row.judgement.reason += fmt::format("; its input cannot be saved: {}", error.what());
    }
    if (shrink || !answered) link_.drop();
    return answered;
  }

  Argv replayWords(const Case& row, const Json& params) const {
    Argv words = context_.extensions.wordsFor(row.op, row.variant);
    words.insert(words.begin(), {"kernelscope", "run"});
    for (const auto& [name, value] : paramsFromJson(params))
      words.insert(words.end(), {"--set", name + "=" + toString(value)});
    words.insert(words.end(), {"--device", request_.device});
    const auto& [launcher, worker, sanitize] = request_.placement;
    if (!launcher.empty()) words.insert(words.end(), {"--launcher", launcher});
    if (!worker.empty()) words.insert(words.end(), {"--worker", worker});
    if (sanitize) words.emplace_back("--sanitize");
    return words;
  }

  // Takes out of `rows` those that are done: all, or the one that failed.
  void time(std::vector<Case>& rows) {
    Json cases = Json::array();
    for (const Case& row : rows) cases.push_back(toJson(row));
    std::vector<Case> finished;
    try {
      const Message answer = ask("time", {{"cases", cases}}, "timing", context_.done - 1);
      for (const auto& json : answer.body.at("cases")) finished.push_back(caseFromJson(json));
      storeArrays(answer.arrays, finished[0]);
      Case& first = finished[0];
      const double began = nowMs() - answer.body.at("ms").get<double>();
      const double shift = began - first.startMs;
      for (Case& row : finished) {
        if (row.tracedCall) row.tracedCall->startMs += began - row.startMs;
      }
      for (const auto& range : answer.body.at("ranges"))
        first.ranges.push_back(
            {range.at(0), range.at(1), range.at(2).get<double>() + shift, range.at(3).get<double>() + shift});
    } catch (const WorkerLost& lost) {
      const auto blamed = std::ranges::find(rows, link_.variant(), &Case::variant);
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
  Connection& link_;
  const Group& group_;
  int index_;
  std::string referenceFailure_;
};

}  // namespace

Json RunContext::options() const {
  return {
      {"run", writer.folder().filename().string()},
      {"reference_device", request.device},
      {"quick", request.quick},
      {"sweep", std::ranges::any_of(request.settings, [](const auto& set) { return set.second.size() > 1; })},
      {"keep", keep}};
}

Message askAbout(Connection& connection, const Group& group, Message question,
                 const Connection::PhaseListener& onPhase) {
  connection.provide(group.inputKind, *group.arrays);
  question.body.update({{"op", group.spec.name}, {"input", group.inputKind}});
  return connection.ask(question, onPhase);
}

void runGroup(RunContext& context, const Group& group, int index) { GroupRun(context, group, index).run(); }

}  // namespace ks
