#include "profiling/analysis/evidence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <cmath>
#include "profiling/base/language.h"
#include "profiling/base/process.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

using Clauses = std::vector<std::string>;

// Smaller gaps between modes need no explaining.
constexpr double kNotable = 0.05;

std::string sentenceOf(const Clauses& clauses) {
  std::string text = fmt::format("{}", fmt::join(clauses, "; "));
  if (text.empty()) return text;
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text + ".";
}

std::string firstFew(const Clauses& items, const char* separator) {
  constexpr std::size_t kMaxNamed = 6;
  return fmt::format("{}{}", fmt::join(std::span(items).first(std::min(items.size(), kMaxNamed)), separator),
                     items.size() > kMaxNamed ? ", …" : "");
}

std::string describeCoverage(const Coverage& coverage) {
  const auto number = [](double value) {
    return value == std::trunc(value) && std::abs(value) < 1e9 ? fmt::format("{:.0f}", value)
                                                               : fmt::format("{:.2g}", value);
  };
  Clauses parts;
  for (const auto& [name, range] : coverage.ranges)
    parts.push_back(
        name + " " +
        (range[0] == range[1] ? number(range[0]) : phrase("{} to {}", number(range[0]), number(range[1]))));
  for (const auto& [name, values] : coverage.values)
    parts.push_back(fmt::format("{} {}", name, fmt::join(values, ", ")));
  return parts.empty() ? "" : phrase("Covered: {}.", fmt::join(parts, "; "));
}

}  // namespace

std::string explainModes(const Case& row) {
  if (row.warm() == nullptr || row.headline() == nullptr) return "";
  const double cold = row.headline()->summary.median;
  const double warm = row.warm()->summary.median;
  Clauses clauses;
  if (cold > warm * (1 + kNotable))
    clauses.push_back(
        phrase("cold takes {} more than warm, which finds its data in L2", formatTime(cold - warm)));
  if (warm > cold * (1 + kNotable))
    clauses.push_back(
        phrase("warm takes {} more than cold, as it must first write back what the last call left in L2",
               formatTime(warm - cold)));
  if (const Series* graph = row.series(mode::kGraph)) {
    const double gap = warm - graph->summary.median;
    if (gap > kNotable * warm)
      clauses.push_back(phrase("a graph saves {} of gaps between launches", formatTime(gap)));
    if (-gap > kNotable * warm)
      clauses.push_back(phrase("a graph costs {} more to start than it saves", formatTime(-gap)));
  }
  if (const Series* host = row.series(mode::kHost);
      host != nullptr && host->summary.median > warm * (1 + kNotable))
    clauses.push_back(
        phrase("the host adds {} to launch it and wait", formatTime(host->summary.median - warm)));
  if (clauses.empty())
    clauses.emplace_back(
        phrase("the modes agree within 5%, so neither the cache nor launching matters here"));
  if (row.series(mode::kGraph) == nullptr) clauses.emplace_back(phrase("it cannot be captured in a graph"));
  if (row.emptyKernelMs)
    clauses.push_back(phrase("an empty kernel reads {}", formatTime(*row.emptyKernelMs)));
  return sentenceOf(clauses);
}

std::string describeGpuState(const Case& row) {
  if (!row.gpuState)
    return row.warm() != nullptr ? phrase("The GPU's clocks were not read, since NVML did not answer.") : "";
  const auto& [least, most, memory, celsius, others, throttles] = *row.gpuState;
  Clauses clauses;
  Clauses unread;
  const auto say = [&](bool known, const std::string& reading, const std::string& subject) {
    (known ? clauses : unread).push_back(known ? reading : subject);
  };
  say(most > 0,
      phrase("the GPU ran at {} MHz", least == most ? std::to_string(most) : phrase("{} to {}", least, most)),
      phrase("its clock"));
  say(memory > 0, phrase("its memory ran at {} MHz", memory), phrase("its memory's clock"));
  say(celsius > 0, phrase("it reached {} °C", celsius), phrase("its temperature"));
  const Clauses causes = throttles.value_or(Clauses());
  say(throttles.has_value(),
      causes.empty() ? phrase("nothing throttled it")
                     : phrase("it was throttled by {}", fmt::join(causes, " and ")),
      phrase("whether it was throttled"));
  say(others.has_value(),
      others == 0 ? phrase("no other process used it")
                  : phrase("other processes on it: {}", others.value_or(0)),
      phrase("whether other processes used it"));
  if (!unread.empty()) clauses.push_back(phrase("NVML did not tell {}", fmt::join(unread, ", ")));
  return sentenceOf(clauses);
}

std::string summariseAudits(const Case& row) {
  if (row.audits.empty() || !isRight(row.judgement.verdict)) return "";
  Clauses clauses{
      phrase("{} audits passed", std::ranges::count(row.audits, Audit::Outcome::Passed, &Audit::outcome))};
  Clauses notRun;
  for (const Audit& audit : row.audits) {
    if (audit.outcome == Audit::Outcome::NotRun) notRun.push_back(audit.fault);
  }
  if (!notRun.empty()) clauses.push_back(phrase("not run: {}", fmt::join(notRun, ", ")));
  if (row.repeatable)
    clauses.emplace_back(*row.repeatable ? phrase("it is bitwise repeatable")
                                         : phrase("its last bits vary between calls"));
  return sentenceOf(clauses);
}

std::string describeDegenerate(const Case& row) {
  return row.degenerate.empty() ? "" : phrase("This input tests nothing: {}.", row.degenerate);
}

std::string describeEdgeCases(const Case& row) {
  if (!row.edgeCases) return "";
  const EdgeCaseResults& results = *row.edgeCases;
  Clauses clauses{phrase("edge cases: {} passed, {} declined, {} failed", results.passed, results.declined,
                         results.failed.size())};
  if (!results.failed.empty()) clauses[0] += fmt::format(" ({})", firstFew(results.failed, ", "));
  if (!results.whyDeclined.empty())
    clauses.push_back(phrase("it declined because {}",
                             firstFew({results.whyDeclined.begin(), results.whyDeclined.end()}, ", or ")));
  Clauses leftOut;
  for (const auto& [name, why] : results.leftOut) leftOut.push_back(fmt::format("{} ({})", name, why));
  if (!leftOut.empty()) clauses.push_back(phrase("left out: {}", firstFew(leftOut, ", ")));
  const std::string covered = results.failed.empty() ? describeCoverage(results.covered) : "";
  return sentenceOf(clauses) + (covered.empty() ? "" : " " + covered);
}

std::string replayCommand(const Case& row, const std::filesystem::path& folder) {
  if (!row.replay) return "";
  if (row.replay->command.empty()) return (folder / row.replay->file).string();
  Argv words = row.replay->command;
  words.insert(words.end(), {"--input", (folder / row.replay->file).string()});
  return forShell(words);
}

std::vector<std::string> describeBestBuilds(std::span<const Case> cases, int group) {
  std::map<std::string, std::vector<const Case*>> buildsByKernel;
  for (const Case& row : cases) {
    if (row.group == group && row.build && row.headline() != nullptr)
      buildsByKernel[row.build->kernel].push_back(&row);
  }
  std::vector<std::string> sentences;
  for (const auto& [kernel, builds] : buildsByKernel) {
    if (builds.size() < 2) continue;
    const Case* best =
        std::ranges::min(builds, {}, [](const Case* row) { return row->headline()->summary.median; });
    Clauses equals;
    for (const Case* other : builds) {
      if (other != best && !areDifferent(best->headline()->summary, other->headline()->summary))
        equals.push_back(other->variant);
    }
    sentences.push_back(
        phrase("The fastest build is {}{}.", best->variant,
               equals.empty() ? "" : phrase(", within noise of {}", fmt::join(equals, ", "))));
  }
  return sentences;
}

std::string formatDimensions(const std::array<int, 3>& sizes) {
  if (sizes[0] == 0) return "";
  return fmt::format("{}", fmt::join(std::span(sizes).first(sizes[2] > 1 ? 3 : (sizes[1] > 1 ? 2 : 1)), "×"));
}

}  // namespace ks
