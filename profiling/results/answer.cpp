#include "profiling/results/answer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "profiling/inputs/input.h"
#include "profiling/results/sweep.h"
#include "profiling/run/evidence.h"
#include "profiling/run/wording.h"

namespace ks {
namespace {

Json listIn(const Json& object, const char* key) {
  return object.is_object() && object.contains(key) ? object[key] : Json::array();
}

std::string textIn(const Json& object, const char* key) {
  return object.is_object() && object.contains(key) && object[key].is_string()
             ? object[key].get<std::string>()
             : "";
}

std::string comparison(const Speedup& gain) {
  const char* how = gain.mode == mode::kColdPlain ? " by plain events" : "";
  if (!gain.different) return fmt::format("the same within noise{}", how);
  return fmt::format("{} {}{}", formatFactor(std::max(gain.factor, 1 / gain.factor)),
                     gain.factor >= 1 ? "faster" : "slower", how);
}

std::string sentenceFor(const Run& run, const Case& row) {
  const Series* time = row.headline();
  const std::string& reason = row.judgement.reason;
  if (row.isImported())
    return fmt::format("{} takes {}; {}.", row.variant, formatSpread(time->summary), reason);
  if (!isRight(row.judgement.verdict)) {
    constexpr std::array kPhrases{"is identical", "is equivalent", "is wrong",   "failed",
                                  "crashed",      "timed out",     "was skipped"};
    return fmt::format("{} {}: {}.", row.variant,
                       kPhrases.at(static_cast<std::size_t>(row.judgement.verdict)),
                       reason.substr(0, reason.find('\n')));
  }
  const std::string takes = time == nullptr ? "has no time yet"
                                            : fmt::format("takes {} {}", formatSpread(time->summary),
                                                          row.device == "cpu" ? "on the CPU" : "cold");
  if (row.isReference()) return fmt::format("The libtorch reference {}.", takes);
  const auto gain = speedupOverReference(run.cases, row);
  return fmt::format("{} is {} to the reference and {}{}.", row.variant, toString(row.judgement.verdict),
                     takes, gain ? ", " + comparison(*gain) : "");
}

}  // namespace

std::string deviceName(const Run& run, const Case& row) {
  for (const auto& device : listIn(listIn(run.header, "machine"), "devices")) {
    if (textIn(device, "id") == row.device) return textIn(device, "name");
  }
  return "";
}

std::vector<std::string> inputHashesOf(const Run& run, const Case& row) {
  std::vector<std::string> hashes;
  for (const auto& file : listIn(inputOf(run, row), "files")) {
    if (textIn(file, "role") != "truth" && textIn(file, "role") != "calibration")
      hashes.push_back(textIn(file, "sha256"));
  }
  return hashes;
}

Json inputOf(const Run& run, const Case& row) {
  const std::string kind = row.workload.empty() ? findSpec(run.specs, row.op).input : kCloud;
  for (const auto& input : listIn(run.header, "inputs")) {
    if (textIn(input, "kind") == kind) return input;
  }
  for (const auto& input : listIn(run.header, "inputs")) {
    if (input.contains("tensors")) return input;
  }
  return {};
}

bool isOwn(const Run& run, const Case& row) {
  const VariantSpec* variant = findSpec(run.specs, row.op).findVariant(row.variant);
  return variant != nullptr && !variant->file.empty() && !row.isReference();
}

Answer answerFor(const Run& run, const Case& row) {
  const Json input = inputOf(run, row);
  std::vector<std::string> parts{
      row.workload.empty() ? row.op + (input.is_null() ? "" : " on " + textIn(input, "name")) : row.workload,
      toString(sweptIn(run, row)), deviceName(run, row), formatMetrics(row)};
  if (const auto batch = row.params.find("batch");
      batch != row.params.end() && toString(batch->second) != "1" && row.workload.empty())
    parts.push_back("the picture is of the first of " + toString(batch->second) + " clouds");
  if (isRight(row.judgement.verdict)) parts.push_back(row.judgement.reason);
  for (const auto& note : listIn(input, "notes")) {
    if (note.is_string() && row.workload.empty()) parts.push_back(note);
  }
  for (const auto& sentence : describeBestBuilds(run.cases, row.group)) parts.push_back(sentence);
  std::erase(parts, "");
  return {sentenceFor(run, row), fmt::format("{}", fmt::join(parts, "  ·  "))};
}

int mostTellingRow(const Run& run) {
  return run.cases.empty() ? -1 : static_cast<int>(&mostTellingOf(run, run.cases) - run.cases.data());
}

const Case& mostTellingOf(const Run& run, std::span<const Case> cases) {
  const auto rank = [&](const Case& row) {
    const bool failed = isFailure(row.judgement.verdict);
    const Series* time = row.headline();
    return std::tuple(!failed, row.group, !isRight(row.judgement.verdict), row.isReference(),
                      !isOwn(run, row), time == nullptr, row.device == "cpu",
                      time != nullptr ? time->summary.median : 0);
  };
  return *std::ranges::min_element(cases, {}, rank);
}

}  // namespace ks
