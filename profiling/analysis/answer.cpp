#include "profiling/analysis/answer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "profiling/analysis/evidence.h"
#include "profiling/analysis/standing.h"
#include "profiling/analysis/sweep.h"
#include "profiling/base/language.h"
#include "profiling/io/input.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/model/wording.h"

namespace ks {
namespace {

// The reason's first line. If that only introduces a compiler's messages, the first error follows it.
std::string briefReasonOf(const Case& row) {
  std::istringstream lines(row.judgement.reason);
  std::string brief;
  std::getline(lines, brief);
  if (!row.build || !brief.ends_with(':')) return brief;
  std::string line;
  while (std::getline(lines, line) && line.find("error") == std::string::npos) line.clear();
  line = line.substr(0, line.find("; did you mean"));
  brief = line.empty() ? brief.substr(0, brief.size() - 1) : brief + " " + line;
  const std::string folder = row.build->file.substr(0, row.build->file.rfind('/') + 1);
  for (auto at = brief.find(folder); folder.size() > 1 && at != std::string::npos;
       at = brief.find(folder, at))
    brief.erase(at, folder.size());
  return brief;
}

std::string sentenceWithoutAnswer(const Case& row) {
  const std::string reason = briefReasonOf(row);
  switch (row.judgement.verdict) {
    case Verdict::Wrong:
      return phrase("{} is wrong: {}.", row.variant, reason);
    case Verdict::Crashed:
      return phrase("{} crashed: {}.", row.variant, reason);
    case Verdict::Timeout:
      return phrase("{} timed out: {}.", row.variant, reason);
    case Verdict::Skipped:
      return phrase("{} was skipped: {}.", row.variant, reason);
    default:
      return phrase("{} failed: {}.", row.variant, reason);
  }
}

std::string sentenceFor(const Run& run, const Case& row, std::string_view base) {
  const Series* time = row.headline();
  if (row.isImported() && row.counters)
    return phrase("{} takes {}.", row.variant, formatTime(time->summary.median));
  if (row.isImported())
    return phrase("{} takes {}; {}.", row.variant, formatSpread(time->summary), row.judgement.reason);
  if (!isRight(row.judgement.verdict)) return sentenceWithoutAnswer(row);
  if (row.isProvisional && time != nullptr) {
    const std::string first = formatTime(time->summary.median);
    return row.isReference() ? phrase("The reference takes about {}; that time is provisional.", first)
                             : phrase(
                                   "{} is right on your input and takes about {}. That is provisional, until "
                                   "its audits, edge cases and timing are done.",
                                   row.variant, first);
  }
  std::string takes = phrase("has no time yet");
  if (time != nullptr)
    takes = row.device.isCpu() ? phrase("takes {} on the CPU", formatSpread(time->summary))
                               : phrase("takes {} cold", formatSpread(time->summary));
  if (const std::string standing = describeStanding(run.cases, row, base); !standing.empty())
    takes = phrase("{}: {}", takes, standing);
  if (row.isReference()) return phrase("The libtorch reference {}.", takes);
  return row.judgement.verdict == Verdict::Identical
             ? phrase("{} is identical to the reference and {}.", row.variant, takes)
             : phrase("{} is equivalent to the reference and {}.", row.variant, takes);
}

}  // namespace

std::vector<std::string> inputHashesOf(const Run& run, const Case& row) {
  std::vector<std::string> hashes;
  const InputFacts* input = inputOf(run, row);
  for (const InputFile& file : input != nullptr ? input->files : std::vector<InputFile>()) {
    if (file.role != InputFile::Role::GroundTruth && file.role != InputFile::Role::Calibration)
      hashes.push_back(file.sha256);
  }
  return hashes;
}

const InputFacts* inputOf(const Run& run, const Case& row) {
  const auto& inputs = run.manifest.inputs;
  auto found =
      std::ranges::find(inputs, row.workload.empty() ? run.specOf(row).input : kCloud, &InputFacts::kind);
  if (found == inputs.end())
    found = std::ranges::find_if(inputs, [](const InputFacts& input) { return !input.tensors.empty(); });
  return found == inputs.end() ? nullptr : &*found;
}

std::span<const TensorInfo> tensorsOf(const Run& run, const Case& row) {
  const Case* reference = sibling(run.cases, row, kReference);
  return row.tensors.empty() && reference != nullptr ? reference->tensors : row.tensors;
}

Answer answerFor(const Run& run, const Case& row, std::string_view base) {
  const InputFacts* input = inputOf(run, row);
  std::vector<std::string> parts{
      row.workload.empty() ? (input == nullptr ? row.op : phrase("{} on {}", row.op, input->name))
                           : row.workload,
      toString(givenIn(run, row)), run.manifest.nameOf(row.device), formatMetrics(row)};
  if (isRight(row.judgement.verdict)) parts.push_back(row.judgement.reason);
  for (const auto& sentence : describeBestBuilds(run.cases, row.group)) parts.push_back(sentence);
  std::erase(parts, "");
  std::string sentence = sentenceFor(run, row, base);
  if (!row.diagnosis.empty()) sentence += " " + describe(row.diagnosis.front()).headline;
  const bool testsNothing = !row.degenerate.empty() && isRight(row.judgement.verdict);
  return {testsNothing ? describeDegenerate(row) + " " + sentence : sentence,
          fmt::format("{}", fmt::join(parts, "  ·  "))};
}

int mostTellingRow(const Run& run) {
  return run.cases.empty() ? -1 : static_cast<int>(&mostTellingOf(run.cases) - run.cases.data());
}

const Case& mostTellingOf(std::span<const Case> cases) {
  // Of the launches in a report of Nsight Compute's, the longest matters most.
  if (cases.front().isImported() && cases.front().counters)
    return *std::ranges::max_element(cases, {}, [](const Case& row) { return medianOf(row.headline()); });
  const auto rank = [](const Case& row) {
    const bool failed = isFailure(row.judgement.verdict);
    const Series* time = row.headline();
    return std::tuple(!failed, row.group, !isRight(row.judgement.verdict), row.isReference(), !row.build,
                      time == nullptr, row.device.isCpu(), time != nullptr ? time->summary.median : 0);
  };
  return *std::ranges::min_element(cases, {}, rank);
}

}  // namespace ks
