#include "profiling/results/compare.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "profiling/language.h"
#include "profiling/results/answer.h"
#include "profiling/run/wording.h"

namespace ks {
namespace {

using Outcome = Change::Outcome;
using Ratio = Change::Ratio;

// What two runs of the same code differ by, beyond the noise within each.
constexpr double kGpuDrift = 1.02;
constexpr double kCpuDrift = 1.05;
// The reference is the same code in both runs, so its change is the machine's: up to a point.
constexpr double kMostDrift = 1.25;
constexpr std::size_t kFewSamples = 10;
constexpr std::size_t kLeastSamples = 3;

// Where the true time may lie.
std::pair<double, double> boundsOf(const Series& series) {
  const Summary& summary = series.summary;
  if (summary.count < kLeastSamples) return {summary.median / std::sqrt(2), summary.median * std::sqrt(2)};
  if (summary.count < kFewSamples && !series.samplesMs.empty())
    return {std::ranges::min(series.samplesMs), std::ranges::max(series.samplesMs)};
  // A busy processor shifts all of a run's samples together, by about as much as they scatter.
  if (series.mode == mode::kWall)
    return {std::min(summary.medianLow, summary.lowerQuartile),
            std::max(summary.medianHigh, summary.upperQuartile)};
  return {summary.medianLow, summary.medianHigh};
}

Ratio ratioOf(const Series& before, const Series& after) {
  const auto [oldLow, oldHigh] = boundsOf(before);
  const auto [newLow, newHigh] = boundsOf(after);
  const double drift = after.mode == mode::kWall ? kCpuDrift : kGpuDrift;
  return {after.summary.median / before.summary.median, newLow / oldHigh / drift,
          newHigh / std::max(oldLow, 1e-12) * drift};
}

std::string threadsOf(const Run& run) {
  const Json::json_pointer devices("/machine/devices");
  for (const auto& device : run.header.contains(devices) ? run.header.at(devices) : Json()) {
    if (device.contains("threads")) return dump(device.at("threads"));
  }
  return "";
}

auto variantKey(const Case& row) { return std::tie(row.op, row.variant, row.workload); }

class Comparer {
 public:
  Comparer(const Run& before, const Run& after, double threshold)
      : before_(before), after_(after), threshold_(threshold) {}

  // The same parameters; or, if a variant has no such pair and as many cases in both runs, the same place.
  const Case* partnerOf(const Case& row) const {
    const auto kinOf = [&](const Run& run) {
      std::vector<const Case*> kin;
      for (const Case& other : run.cases) {
        if (variantKey(other) == variantKey(row)) kin.push_back(&other);
      }
      return kin;
    };
    const auto olds = kinOf(before_);
    const auto news = kinOf(after_);
    const auto exactly = [&](const Case* each) {
      const auto found = std::ranges::find(olds, each->params, &Case::params);
      return found == olds.end() ? nullptr : *found;
    };
    if (olds.size() != news.size() || std::ranges::any_of(news, exactly)) return exactly(&row);
    return olds[std::ranges::find(news, &row) - news.begin()];
  }

  Change changeOf(const Case& row) const {
    Change change{partnerOf(row), &row};
    const bool failed = change.before != nullptr && isFailure(change.before->judgement.verdict);
    if (isFailure(row.judgement.verdict)) {
      change.outcome = failed ? Outcome::StillWrong : Outcome::NewlyWrong;
      change.advice = row.judgement.reason.substr(0, row.judgement.reason.find('\n'));
      change.regressed = !failed;
    } else if (failed && (isRight(row.judgement.verdict) || row.isImported())) {
      change.outcome = Outcome::Fixed;
    } else if (row.headline() == nullptr) {
      const bool hadTime = change.before != nullptr && change.before->headline() != nullptr;
      if (hadTime)
        change.advice =
            "it has no time now" + (row.judgement.reason.empty() ? "" : ": " + row.judgement.reason);
    } else if (change.before == nullptr || change.before->headline() == nullptr) {
      change.outcome = Outcome::Added;
    } else {
      weigh(change);
    }
    if (change.before != nullptr && change.outcome != Outcome::NotRun)
      change.warnings = differences(*change.before, row);
    return change;
  }

 private:
  bool isControl(const Case& row) const {
    return row.isReference() && findSpec(after_.specs, row.op).input != kGenerated;
  }

  // How far the group's libtorch reference moved, on the same device.
  double driftBeside(const Change& change) const {
    const Case* before = sibling(before_.cases, *change.before, kReference);
    const Case* after = sibling(after_.cases, *change.after, kReference);
    if (before == nullptr || after == nullptr || after == change.after || !isControl(*after) ||
        after->device != change.after->device || before->params != after->params ||
        before->series(change.mode) == nullptr || after->series(change.mode) == nullptr)
      return 1;
    return std::clamp(
        after->series(change.mode)->summary.median / before->series(change.mode)->summary.median,
        1 / kMostDrift, kMostDrift);
  }

  void weigh(Change& change) const {
    change.outcome = Outcome::Undecided;
    const char* shared = sharedMode(*change.before, *change.after);
    if (shared == nullptr) {
      change.advice = fmt::format("one is timed {} and the other {}: run both on the same kind of device",
                                  describeMode(change.before->headline()->mode),
                                  describeMode(change.after->headline()->mode));
      return;
    }
    change.mode = shared;
    const Series& before = *change.before->series(shared);
    const Series& after = *change.after->series(shared);
    const double drift = driftBeside(change);
    Ratio& ratio = change.ratio.emplace(ratioOf(before, after));
    (drift > 1 ? ratio.low : ratio.high) /= drift;
    // A threshold may be finer than any interval can be.
    const double alike =
        std::max(1 + threshold_, std::pow(after.mode == mode::kWall ? kCpuDrift : kGpuDrift, 2));
    if (ratio.low > 1) {
      change.outcome = Outcome::Slower;
      const bool hasRivals = std::ranges::any_of(after_.cases, [&](const Case& other) {
        return other.group == change.after->group && !other.isReference() && other.headline() != nullptr;
      });
      change.regressed = ratio.value > 1 + threshold_ && !(isControl(*change.after) && hasRivals);
      if (drift > 1 + threshold_)
        change.advice = "the reference's time rose too, so make sure that the machine was idle";
      if (isControl(*change.after))
        change.advice = "this is libtorch, so the machine or the library has changed";
    } else if (ratio.high < 1) {
      change.outcome = Outcome::Faster;
    } else if (ratio.low >= 1 / alike && ratio.high <= alike) {
      change.outcome = Outcome::Same;
    } else {
      change.advice = adviceOn(std::min(before.summary.count, after.summary.count), drift, change);
    }
  }

  std::string adviceOn(std::size_t samples, double drift, const Change& change) const {
    if (samples < kFewSamples) {
      const std::string program = after_.fact("/imported_from");
      const char* own = change.after->workload.empty()
                            ? "run both without --quick, on a smaller problem, or with `bench`"
                            : "run both without --quick";
      return fmt::format("only {} sample{}: {}", samples, samples == 1 ? "" : "s",
                         program.empty()
                             ? own
                             : (program == "nvbench" ? "raise --min-samples and --timeout"
                                                     : "run both with --benchmark_repetitions=20"));
    }
    if (std::abs(drift - 1) > threshold_)
      return fmt::format(
          "the reference's time {} too, so the machine was not steady: run both again, one after the other",
          drift > 1 ? "rose" : "fell");
    return "runs can differ by this much: run both again on an idle machine, or raise the threshold";
  }

  std::vector<std::string> differences(const Case& before, const Case& after) const {
    std::vector<std::string> warnings;
    const auto note = [&](const std::string& what, const std::string& was, const std::string& is) {
      if (was != is)
        warnings.push_back(
            fmt::format("{}: {}, then {}", what, was.empty() ? "unknown" : was, is.empty() ? "unknown" : is));
    };
    const bool onGpu = before.device.starts_with("cuda") || after.device.starts_with("cuda");
    note(onGpu ? "the GPU differs" : "the processor differs", deviceName(before_, before),
         deviceName(after_, after));
    if (!onGpu) note("the CPU's threads differ", threadsOf(before_), threadsOf(after_));
    if (onGpu) note("the driver differs", before_.fact("/machine/driver"), after_.fact("/machine/driver"));
    if (after.isReference())
      note("libtorch differs", before_.fact("/machine/libtorch"), after_.fact("/machine/libtorch"));
    if (inputHashesOf(before_, before) != inputHashesOf(after_, after))
      note("the input differs", inputName(before_, before), inputName(after_, after));
    Params olds = before.params;
    Params news = after.params;
    std::erase_if(olds, [&](const auto& param) {
      return after.params.contains(param.first) && after.params.at(param.first) == param.second;
    });
    std::erase_if(news, [&](const auto& param) {
      return before.params.contains(param.first) && !olds.contains(param.first);
    });
    note("the parameters of " + after.op + " differ", toString(olds), toString(news));
    return warnings;
  }

  static std::string inputName(const Run& run, const Case& row) {
    const Json input = inputOf(run, row);
    std::string hashes;
    for (const auto& hash : inputHashesOf(run, row)) hashes += hash.substr(0, 6) + " ";
    const std::string name =
        input.contains("name") && input.at("name").is_string() ? input.at("name").get<std::string>() : "";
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
  Comparison comparison{{}, {}, threshold};
  const Comparer comparer(before, after, threshold);
  for (const Case& row : after.cases) comparison.changes.push_back(comparer.changeOf(row));
  for (const Case& row : before.cases) {
    if (std::ranges::count(comparison.changes, &row, &Change::before) == 0)
      comparison.changes.push_back({&row, nullptr, Outcome::Removed});
  }
  for (const Change& change : comparison.changes) {
    for (const auto& warning : change.warnings) {
      if (std::ranges::count(comparison.warnings, warning) == 0) comparison.warnings.push_back(warning);
    }
  }
  for (const Run* run : {&before, &after}) {
    if (run->fact("/status") != "complete" || !run->warnings.empty())
      comparison.warnings.push_back(
          fmt::format("the {} run is not complete", run == &before ? "old" : "new"));
  }
  return comparison;
}

bool Comparison::regressed() const { return std::ranges::any_of(changes, &Change::regressed); }

std::string Comparison::tally() const {
  std::map<Outcome, int> counts;
  for (const Change& change : changes) ++counts[change.outcome];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [outcome, count] : counts) parts.push_back(fmt::format("{} {}", count, toString(outcome)));
  const auto regressions = std::ranges::count_if(changes, &Change::regressed);
  return fmt::format("{} regression{}, at a threshold of {:g}%: {}.",
                     regressions == 0 ? "No" : std::to_string(regressions), regressions > 1 ? "s" : "",
                     100 * threshold, fmt::join(parts, ", "));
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
  const auto percent = [](double ratio) {
    return fmt::format("{:+.{}f}%", 100 * (ratio - 1), std::abs(ratio - 1) < 0.1 ? 1 : 0);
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
  const double ratio = change.ratio->value;
  const std::string factor = formatFactor(std::max(ratio, 1 / ratio));
  std::string outcome = change.outcome == Outcome::Same ? phrase("the same") : describe(change.outcome);
  if (change.outcome == Outcome::Faster) outcome = phrase("{} faster", factor);
  if (change.outcome == Outcome::Slower) outcome = phrase("{} slower", factor);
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
          {"threshold_percent", 100 * comparison.threshold},
          {"warnings", comparison.warnings},
          {"cases", cases}};
}

}  // namespace ks
