#include "profiling/measure/check.h"

#include <fmt/format.h>

#include <algorithm>

namespace ks {
namespace {

// Neither is zero or -1, which are valid indices. As floats, they read about -4e-16 and 3e38.
constexpr std::uint8_t kFirstPoison = 0xA6;
constexpr std::uint8_t kSecondPoison = 0x7F;

bool holds(const Array& array, std::int64_t element, std::uint8_t poison) {
  const auto size = info(array.dtype()).size;
  return std::ranges::all_of(array.bytes().subspan(element * size, size),
                             [&](std::byte b) { return b == std::byte{poison}; });
}

std::optional<std::string> findUnwritten(const OpSpec& spec, const Outputs& first, const Outputs& second) {
  for (std::size_t port = 0; port < first.size(); ++port) {
    std::int64_t count = 0;
    std::int64_t earliest = 0;
    for (std::int64_t i = first[port].size() - 1; i >= 0; --i) {
      if (holds(first[port], i, kFirstPoison) && holds(second[port], i, kSecondPoison)) {
        ++count;
        earliest = i;
      }
    }
    if (count > 0) {
      return fmt::format("{} of the {} elements of '{}' are never written, the first being element {}", count,
                         first[port].size(), spec.outputs[port].name, earliest);
    }
  }
  return std::nullopt;
}

Checked callOver(std::uint8_t poison, Trial& trial) {
  trial.poison(poison);
  const double milliseconds = trial.call();
  return {{}, trial.outputs(), milliseconds};
}

}  // namespace

Judgement compare(const Op& op, const Problem& problem, const Outputs& expected, const Outputs& actual) {
  if (expected != actual) return op.judge(problem, expected, actual);
  if (!op.judgesAlone()) return {};
  Judgement judgement = op.judge(problem, expected, actual);
  if (isRight(judgement.verdict)) judgement.verdict = Verdict::Identical;
  return judgement;
}

Checked runReference(Trial& trial) { return callOver(kFirstPoison, trial); }

Checked check(const Op& op, const Problem& problem, const Outputs& expected, Trial& trial) {
  Checked checked = callOver(kFirstPoison, trial);
  checked.judgement = compare(op, problem, expected, checked.outputs);
  if (const auto port = trial.changedInput()) {
    checked.judgement = {Verdict::Wrong, fmt::format("changes its input '{}'", *port), {}};
    return checked;
  }

  const Outputs second = callOver(kSecondPoison, trial).outputs;
  if (second == checked.outputs) return checked;
  if (auto unwritten = findUnwritten(op.spec, checked.outputs, second)) {
    checked.judgement = {Verdict::Wrong, std::move(*unwritten), checked.judgement.worst};
    return checked;
  }
  if (Judgement again = compare(op, problem, expected, second); again.verdict > checked.judgement.verdict) {
    checked.judgement = std::move(again);
    checked.outputs = second;
  }
  checked.judgement.reason +=
      "; two calls over different leftovers in the outputs and workspace gave different bits";
  return checked;
}

}  // namespace ks
