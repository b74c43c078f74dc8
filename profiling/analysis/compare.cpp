#include "profiling/analysis/compare.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include <nlohmann/json.hpp>
#include "profiling/analysis/answer.h"
#include "profiling/base/language.h"
#include "profiling/model/wording.h"
#include "profiling/user_code/op_folder.h"

namespace ks {
namespace {

using Outcome = Change::Outcome;

constexpr std::size_t kFewSamples = 10;
// An interval reaches this many standard deviations, so this share of unchanged cases lies above theirs.
constexpr double kReach = 1.96;
constexpr double kFalseAlarms = 0.025;

// Where the system puts a kernel's threads can shift all of its samples, by up to this factor.
constexpr double kMaxByPlacement = 1.4;
// That is common in calls shorter than this, much of whose time goes in waking threads and in passing data
// between their caches.
constexpr double kShortThreadedCallMs = 2;

// Whether the case's time depends on where threads are put.
bool hasThreads(const Run& run, const Case& row) {
  const DeviceInfo* cpu = run.manifest.machine.find(DeviceId::cpu());
  return row.device.isCpu() && cpu != nullptr && cpu->threads.value_or(1) > 1 &&
         !(row.build && row.build->isSerial);
}

bool isShortAndThreaded(const Run& run, const Change& change) {
  return hasThreads(run, *change.after) &&
         medianOf(change.before->series(change.mode)) < kShortThreadedCallMs;
}

// How often the same code would seem this much slower. Up to that factor, threads make the tail a power law,
// and for a short call they make it flat.
double chanceOf(const Run& run, const Change& change, const Estimate& ratio) {
  const auto reachesTo = [&](double factor) { return std::log(factor) / std::log(ratio.value / ratio.low); };
  const auto normalTail = [&](double factor) {
    return std::erfc(kReach * reachesTo(factor) / std::numbers::sqrt2) / 2;
  };
  if (!hasThreads(run, *change.after)) return normalTail(ratio.value);
  const double beyondPlacement = normalTail(ratio.value / kMaxByPlacement);
  if (isShortAndThreaded(run, change)) return beyondPlacement;
  return std::min(kFalseAlarms / std::pow(reachesTo(ratio.value), 1.5), beyondPlacement);
}

// A time with launch overhead is partly the host's, and that part shifts from run to run as the time of a
// short threaded call does. Without CUPTI's times, only a reference is taken to be host-bound.
bool isWithinHostShift(const Change& change, const Estimate& ratio) {
  if (change.mode != mode::kColdPlain) return false;
  const bool rose = ratio.value > 1;
  const Case& faster = rose ? *change.before : *change.after;
  const double ms = faster.series(change.mode)->summary.median;
  const double hostShare = 1 - (faster.cuptiMs().value_or(faster.isReference() ? 0 : ms) / ms);
  return (rose ? ratio.low : 1 / ratio.high) < 1 + (hostShare * (kMaxByPlacement - 1));
}

bool ran(const Case& row) { return row.judgement.verdict != Verdict::Skipped || row.isImported(); }
bool worked(const Case& row) { return isRight(row.judgement.verdict) || row.isImported(); }
std::string reasonOf(const Case& row) {
  return row.judgement.reason.substr(0, row.judgement.reason.find('\n'));
}

std::string threadsOf(const Run& run) {
  const DeviceInfo* cpu = run.manifest.machine.find(DeviceId::cpu());
  return cpu != nullptr && cpu->threads ? std::to_string(*cpu->threads) : "";
}

bool isSameKernel(const Case& a, const Case& b) { return a.op == b.op && a.variant == b.variant; }

class Comparer {
 public:
  Comparer(const Run& before, const Run& after, double threshold)
      : before_(before), after_(after), threshold_(threshold) {}

  std::vector<Change> changes() const {
    std::vector<Change> all;
    std::vector<const Case*> unpaired;
    unpaired.reserve(before_.cases.size());
    for (const Case& row : before_.cases) unpaired.push_back(&row);
    // Two reports of Nsight Compute's with one launch each are a before and an after, whatever the kernels'
    // names.
    const auto isOneLaunch = [](const Run& run) {
      return run.manifest.origin == Origin::NsightCompute && run.cases.size() == 1;
    };
    const bool isOnePair = isOneLaunch(before_) && isOneLaunch(after_);
    for (const Case& row : after_.cases) {
      const auto partner = std::ranges::find_if(unpaired, [&](const Case* old) {
        return isOnePair || (isSameKernel(*old, row) && isSameProblem(*old, row));
      });
      all.push_back({partner != unpaired.end() ? *partner : nullptr, &row});
      if (partner != unpaired.end()) unpaired.erase(partner);
    }
    for (Change& change : all) decide(change);
    allowForChance(all);
    for (const Case* row : unpaired) all.push_back(removalOf(*row));
    return all;
  }

 private:
  // A parameter that an op has gained since the old run had its default then.
  bool isSameProblem(const Case& old, const Case& row) const {
    if (old.op != row.op || old.workload != row.workload) return false;
    if (old.params.size() >= row.params.size() || row.isImported()) return old.params == row.params;
    const OpSpec& spec = after_.specOf(row);
    return spec.withDefaults(old.params) == spec.withDefaults(row.params);
  }

  void decide(Change& change) const {
    const Case* before = change.before;
    const Case& row = *change.after;
    const bool failed = before != nullptr && isFailure(before->judgement.verdict);
    if (isFailure(row.judgement.verdict)) {
      change.outcome = failed ? Outcome::StillWrong : Outcome::NewlyWrong;
      change.advice = reasonOf(row);
      change.regressed = !failed;
    } else if (!ran(row)) {
      change.regressed = before != nullptr && ran(*before);
      if (change.regressed) change.advice = "it is skipped now: " + reasonOf(row);
    } else if (failed) {
      change.outcome = Outcome::Fixed;
    } else if (row.headline() == nullptr || row.isProvisional) {
      change.isOpen = before != nullptr && before->headline() != nullptr;
      if (change.isOpen) change.advice = "the new run has no time for it";
    } else if (before == nullptr || before->headline() == nullptr || before->isProvisional) {
      change.outcome = Outcome::Added;
      change.isOpen = before != nullptr ? ran(*before) : !before_.isComplete();
      if (change.isOpen) change.advice = "the old run ended before it was timed";
    } else {
      weigh(change);
    }
    if (before != nullptr && change.outcome != Outcome::NotRun) change.warnings = differences(*before, row);
  }

  Change removalOf(const Case& row) const {
    Change change{&row, nullptr, Outcome::Removed};
    if (!worked(row)) return change;
    const auto hasKernel = [&](const Case& other) { return isSameKernel(row, other); };
    const auto hasProblem = [&](const Case& other) { return isSameProblem(row, other); };
    if (!after_.isComplete()) {
      change.isOpen = true;
      change.advice = "the new run did not reach it";
    } else if (std::ranges::any_of(after_.cases, hasKernel) &&
               std::ranges::none_of(after_.cases, hasProblem)) {
      change.isOpen = true;
      change.advice = "the new run has only other problems: run it on " +
                      (row.workload.empty() ? toString(row.params) : row.workload);
    } else {
      change.regressed = !isControl(before_, row);
      change.advice = "the new run lacks it";
    }
    return change;
  }

  // A built-in op in libtorch or PyTorch that is timed beside other variants is not under test.
  static bool isControl(const Run& run, const Case& row) {
    return row.runsTorch() && !run.specOf(row).isUsers() &&
           std::ranges::any_of(run.cases, [&](const Case& other) {
             return other.group == row.group && !other.runsTorch() && other.headline() != nullptr;
           });
  }

  // The same code in both runs, which is timed only so that a kernel can be set against it.
  bool isUnchangedReference(const Change& change) const {
    const Case& row = *change.after;
    if (isControl(after_, row)) return true;
    const OpSpec& spec = after_.specOf(row);
    if ((!row.isReference() && row.variant != kReferenceOnCpu) || spec.variants.empty()) return false;
    const auto& hashes = before_.manifest.userFiles;
    const auto file = after_.manifest.userFiles.find(spec.variants[0].file);
    return file != after_.manifest.userFiles.end() && std::ranges::count(hashes, *file) > 0 &&
           std::ranges::any_of(after_.cases,
                               [&](const Case& other) { return other.group == row.group && other.build; });
  }

  // The more cases there are, the likelier it is that one seems slower. This is Benjamini and Hochberg's
  // procedure.
  void allowForChance(std::vector<Change>& all) const {
    const auto tested = std::ranges::count_if(
        all, [&](const Change& change) { return change.ratio && !isControl(after_, *change.after); });
    std::vector<std::pair<double, Change*>> slower;
    for (Change& change : all) {
      if (change.regressed && change.ratio)
        slower.emplace_back(chanceOf(after_, change, *change.ratio), &change);
    }
    std::ranges::sort(slower);
    for (; !slower.empty() && slower.back().first * static_cast<double>(tested) >
                                  kFalseAlarms * static_cast<double>(slower.size());
         slower.pop_back()) {
      Change& change = *slower.back().second;
      change.outcome = Outcome::Undecided;
      change.regressed = false;
      change.isOpen = true;
      change.advice =
          isShortAndThreaded(after_, change)
              ? "thread placement can change so short a call by this much: run both with OMP_NUM_THREADS=1"
              : fmt::format("one of {} cases can differ this much by chance: run it alone in both", tested);
    }
  }

  // The new time of the problem's libtorch reference over its old, on the same device; or 1.
  double referenceBeside(const Change& change) const {
    const Case* before = sibling(before_.cases, *change.before, kReference);
    const Case* after = sibling(after_.cases, *change.after, kReference);
    if (before == nullptr || after == nullptr || !isControl(after_, *after) ||
        after->device != change.after->device || sharedMode(*before, *after) == nullptr)
      return 1;
    const char* shared = sharedMode(*before, *after);
    return after->series(shared)->summary.median / before->series(shared)->summary.median;
  }

  void weigh(Change& change) const {
    change.outcome = Outcome::Undecided;
    const char* shared = sharedMode(*change.before, *change.after);
    if (shared == nullptr) {
      change.isOpen = true;
      change.advice = fmt::format("one is timed {} and the other {}: run both on the same kind of device",
                                  describeMode(change.before->headline()->mode),
                                  describeMode(change.after->headline()->mode));
      return;
    }
    change.mode = shared;
    const Series& before = *change.before->series(shared);
    const Series& after = *change.after->series(shared);
    const Estimate ratio =
        change.ratio.emplace(timeOf(*change.after, after) / timeOf(*change.before, before));
    const double reference = referenceBeside(change);
    // A threshold may be finer than any interval can be.
    const double alike = std::max(1 + threshold_, std::pow(driftOf(*change.after, after), 2));
    if ((ratio.low > 1 || ratio.high < 1) && isWithinHostShift(change, ratio)) {
      change.isOpen = !isUnchangedReference(change);
      change.advice = "its time includes launch overhead, which can differ this much between runs";
    } else if (ratio.low > 1) {
      change.outcome = Outcome::Slower;
      change.regressed = ratio.value > 1 + threshold_ && !isControl(after_, *change.after);
      if (isControl(after_, *change.after)) {
        change.advice = "this is libtorch, so the machine or the library has changed";
      } else if (reference > 1 + threshold_) {
        change.advice = "the reference's time rose too, so make sure that the machine was idle";
      }
    } else if (ratio.high < 1) {
      change.outcome = Outcome::Faster;
    } else if (ratio.low >= 1 / alike && ratio.high <= alike) {
      change.outcome = Outcome::Same;
    } else {
      change.isOpen = !isUnchangedReference(change);
      change.advice = adviceOn(std::min(before.summary.count, after.summary.count), reference, change);
    }
  }

  std::string adviceOn(std::size_t samples, double reference, const Change& change) const {
    if (samples < kFewSamples) {
      const char* own = change.after->workload.empty()
                            ? "run both without --quick, on a smaller problem, or with `bench`"
                            : "run both without --quick";
      // In the order of Origin.
      const std::array advice{own, "raise --min-samples and --timeout",
                              "run both with --benchmark_repetitions=20",
                              "Nsight Compute times each launch once"};
      return fmt::format("only {} sample{}: {}", samples, samples == 1 ? "" : "s",
                         advice.at(static_cast<std::size_t>(after_.manifest.origin)));
    }
    if (std::abs(reference - 1) > threshold_)
      return fmt::format(
          "the reference's time {} too, so the machine was not steady: run both again, one after the other",
          reference > 1 ? "rose" : "fell");
    return "runs can differ by this much: run both again on an idle machine, or raise the threshold";
  }

  std::vector<std::string> differences(const Case& before, const Case& after) const {
    std::vector<std::string> warnings;
    const auto note = [&](const std::string& what, const std::string& was, const std::string& is) {
      if (was != is)
        warnings.push_back(
            fmt::format("{}: {}, then {}", what, was.empty() ? "unknown" : was, is.empty() ? "unknown" : is));
    };
    const bool onGpu = before.device.isGpu() || after.device.isGpu();
    note(onGpu ? "the GPU differs" : "the processor differs", before_.manifest.nameOf(before.device),
         after_.manifest.nameOf(after.device));
    if (!onGpu) note("the CPU's threads differ", threadsOf(before_), threadsOf(after_));
    if (onGpu) note("the driver differs", before_.manifest.machine.driver, after_.manifest.machine.driver);
    if (after.isReference())
      note("libtorch differs", before_.manifest.machine.libtorch, after_.manifest.machine.libtorch);
    if (inputHashesOf(before_, before) != inputHashesOf(after_, after))
      note("the input differs", inputName(before_, before), inputName(after_, after));
    return warnings;
  }

  static std::string inputName(const Run& run, const Case& row) {
    const InputFacts* input = inputOf(run, row);
    std::string hashes;
    for (const auto& hash : inputHashesOf(run, row)) hashes += hash.substr(0, 6) + " ";
    const std::string name = input != nullptr ? input->name : "";
    return hashes.empty()
               ? name
               : fmt::format("{} ({})", name, hashes.substr(0, std::min<std::size_t>(hashes.size() - 1, 20)));
  }

  const Run& before_;
  const Run& after_;
  double threshold_;
};

}  // namespace

Comparison compare(const Run& before, const Run& after, double threshold) {
  Comparison comparison{Comparer(before, after, threshold).changes(), {}, threshold, after.isComplete()};
  for (const Change& change : comparison.changes) {
    for (const auto& warning : change.warnings) {
      if (std::ranges::count(comparison.warnings, warning) == 0) comparison.warnings.push_back(warning);
    }
  }
  for (const Run* run : {&before, &after}) {
    if (!run->isComplete())
      comparison.warnings.push_back(
          fmt::format("the {} run is not complete", run == &before ? "old" : "new"));
  }
  return comparison;
}

bool Comparison::regressed() const { return std::ranges::any_of(changes, &Change::regressed); }

bool Comparison::isDecided() const {
  return isComplete && std::ranges::none_of(changes, &Change::isOpen) &&
         std::ranges::any_of(changes, [](const Change& change) {
           return change.before != nullptr && change.after != nullptr && ran(*change.before);
         });
}

std::string Comparison::tally() const {
  std::map<Outcome, int> counts;
  for (const Change& change : changes) ++counts[change.outcome];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [outcome, count] : counts) parts.push_back(fmt::format("{} {}", count, toString(outcome)));
  const auto regressions = std::ranges::count_if(changes, &Change::regressed);
  std::string verdict = isDecided() ? "No regression" : "Undecided";
  if (regressions > 0) verdict = fmt::format("{} regression{}", regressions, regressions > 1 ? "s" : "");
  return fmt::format("{}{}, at a threshold of {:g}%: {}.", isComplete ? "" : "The new run is not complete. ",
                     verdict, 100 * threshold, fmt::join(parts, ", "));
}

std::string toString(Outcome outcome) {
  constexpr std::array kNames{"faster",      "slower", "same",  "undecided", "newly wrong",
                              "still wrong", "fixed",  "added", "removed",   "not run"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

std::string describe(Outcome outcome) {
  return std::array{phrase("faster"),      phrase("slower"),      phrase("same"),  phrase("undecided"),
                    phrase("newly wrong"), phrase("still wrong"), phrase("fixed"), phrase("added"),
                    phrase("removed"),     phrase("not run")}
      .at(static_cast<std::size_t>(outcome));
}

std::string formatChange(const Change& change) {
  if (!change.ratio) return "";
  // The interval stands beside it, so it keeps the digits that tell the interval's ends apart.
  const auto percent = [&](double ratio) {
    const double unit = std::pow(10, std::max(change.ratio->lastKnownPlace() + 1, 0));
    return fmt::format("{:+.0f}%", std::round(100 * (ratio - 1) / unit) * unit + 0.0);
  };
  return phrase("{} ({} to {})", percent(change.ratio->value), percent(change.ratio->low),
                percent(change.ratio->high));
}

std::string sentenceOnBaseline(const Change& change) {
  if (change.outcome == Outcome::Fixed) return phrase("In the baseline run it failed.");
  if (change.outcome == Outcome::NewlyWrong && change.before != nullptr &&
      isRight(change.before->judgement.verdict))
    return phrase("In the baseline run it was right.");
  if (!change.ratio) return "";
  std::string outcome = change.outcome == Outcome::Same ? phrase("the same") : describe(change.outcome);
  if (change.outcome == Outcome::Faster || change.outcome == Outcome::Slower)
    outcome = formatGain(Estimate::exactly(1) / *change.ratio);
  return phrase("Against the baseline's {}, it is {}.",
                formatTime(change.before->series(change.mode)->summary.median), outcome);
}

Json toJson(const Comparison& comparison) {
  Json cases = Json::array();
  for (const Change& change : comparison.changes) {
    const Case& row = change.row();
    Json json{{"op", row.op},
              {"variant", row.variant},
              {"params", toJson(row.params)},
              {"outcome", toString(change.outcome)},
              {"regression", change.regressed},
              {"mode", change.mode.empty() ? Json() : Json(change.mode)},
              {"ratio", change.ratio ? Json(change.ratio->value) : Json()},
              {"interval", change.ratio ? Json{change.ratio->low, change.ratio->high} : Json()},
              {"advice", change.advice},
              {"warnings", change.warnings}};
    if (!row.workload.empty()) json["workload"] = row.workload;
    for (const auto& [side, each] :
         {std::pair<std::string, const Case*>("old", change.before), {"new", change.after}}) {
      const Series* time =
          each == nullptr ? nullptr : (change.ratio ? each->series(change.mode) : each->headline());
      json[side + "_verdict"] = each != nullptr ? Json(describeVerdict(*each)) : Json();
      json[side + "_ms"] = time != nullptr ? Json(time->summary.median) : Json();
    }
    cases.push_back(std::move(json));
  }
  return {{"regression", comparison.regressed()},
          {"decided", comparison.isDecided()},
          {"threshold_percent", 100 * comparison.threshold},
          {"warnings", comparison.warnings},
          {"cases", cases}};
}

}  // namespace ks
