#include "profiling/worker/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <thread>
#include "kernels/core/precision.h"
#include "profiling/worker/lower_precision.h"

namespace ks {
namespace {

// Above this, a variant is called twice and not three times.
constexpr double kSlowMs = 1000;

bool holds(const Array& array, std::int64_t element, std::uint8_t poison) {
  const auto size = info(array.dtype()).size;
  return std::ranges::all_of(array.bytes().subspan(element * size, size),
                             [&](std::byte b) { return b == std::byte{poison}; });
}

std::optional<std::string> findUnwritten(const OpSpec& spec, const Outputs& first, const Outputs& second) {
  for (std::size_t port = 0; port < first.size(); ++port) {
    std::int64_t count = 0;
    std::int64_t earliest = 0;
    for (std::int64_t i = std::min(first[port].size(), second[port].size()) - 1; i >= 0; --i) {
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

struct Fills {
  std::uint8_t outputs, workspace;
};

Outputs callOver(Fills fills, const Validator& validator, BoundKernel& bound) {
  bound.poison(fills.outputs, fills.workspace);
  bound.call();
  return validator.outputsOf(bound);
}

bool isAllZeros(const Array& array) {
  return std::ranges::all_of(array.bytes(), [](std::byte b) { return b == std::byte{0}; });
}

// Many values are far from their own place's, while figures that no order changes agree within rounding.
// All are taken about the mean, so that an offset hides nothing.
bool isShuffled(const Array& expected, const Array& actual) {
  constexpr double kRounding = 1e-6;
  const std::array arrays{castTo(expected, DType::Float64), castTo(actual, DType::Float64)};
  const auto wanted = arrays[0].values<double>();
  const auto got = arrays[1].values<double>();
  const double mean = std::reduce(wanted.begin(), wanted.end()) / static_cast<double>(wanted.size());
  std::array<double, 3> gaps{};
  std::array<double, 3> slack{};
  double moved = 0;
  double spread = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    moved += std::abs(got[i] - wanted[i]);
    spread += std::abs(wanted[i] - mean);
    double a = 1;
    double b = 1;
    for (std::size_t power = 0; power < gaps.size(); ++power) {
      slack[power] += kRounding * std::abs(b) * (std::abs(wanted[i]) + std::abs(mean));
      gaps[power] += (a *= got[i] - mean) - (b *= wanted[i] - mean);
    }
  }
  return moved > std::max(spread / 100, 10 * slack[0]) &&
         std::ranges::equal(gaps, slack, [](double gap, double most) { return std::abs(gap) <= most; });
}

Judgement asRace(const Judgement& wrong) {
  return faulty(fault::kRace, "the same call is right at one time and wrong at another; " + wrong.reason,
                wrong.worst);
}

bool isRightAfterAWait(Validator& validator, BoundKernel& bound) {
  constexpr std::chrono::milliseconds kWait{200};
  if (validator.accepts(callOver({kSecondPoison, kSecondPoison}, validator, bound))) return false;
  std::this_thread::sleep_for(kWait);
  bound.device().synchronise();
  return validator.accepts(validator.outputsOf(bound));
}

// Says why outputs that were wrong over this poison are so, where more calls can tell.
Judgement diagnose(Validator& validator, BoundKernel& bound, std::uint8_t poison, const Outputs& outputs) {
  Judgement judgement = validator.judge(outputs);
  const auto named = [&](const char* fault, const char* evidence) {
    return faulty(fault, fmt::format("{}; {}", evidence, judgement.reason), judgement.worst);
  };
  // Twice each, so that a race is not taken for one of these.
  const auto isAlwaysRight = [&](Fills fills) {
    return validator.accepts(callOver(fills, validator, bound)) &&
           validator.accepts(callOver(fills, validator, bound));
  };
  const Outputs again = callOver({poison, poison}, validator, bound);
  if (!validator.accepts(again)) {
    if (bound.workspaceBytes() > 0 && isAlwaysRight({poison, 0}))
      return named(fault::kWorkspace, "it is right only if its workspace starts as zeros");
    if (isAlwaysRight({0, 0}))
      return named(fault::kUnwritten, "it is right only if its outputs start as zeros");
  }
  if (again != outputs) {
    if (validator.accepts(again)) return asRace(judgement);
    if (validator.op.spec.exact) return named(fault::kRace, "the same call gives another answer each time");
  }
  if (!std::ranges::equal(outputs, validator.expected, {}, &Array::size, &Array::size)) return judgement;
  if (isAllZeros(outputs[0])) {
    judgement.reason = "its output is all zeros; " + judgement.reason;
  } else if (isShuffled(validator.expected[0], outputs[0])) {
    judgement.reason = "its output is the right values, shuffled; " + judgement.reason;
  } else if (bound.returnsTensors()) {
    judgement = namedIfLowerPrecision(validator.op.spec, validator.expected, outputs, judgement);
  }
  return judgement;
}

Checked checkCalls(Validator& validator, BoundKernel& bound) {
  Checked checked = runReference(bound);
  checked.outputs = validator.completed(bound, checked.outputs);
  if (auto damage = findDamage(validator, bound)) {
    checked.judgement = std::move(*damage);
    return checked;
  }
  std::vector<Outputs> calls{checked.outputs};
  do {
    bound.poison(kSecondPoison);
    checked.secondCallMs = bound.call();
    calls.push_back(validator.outputsOf(bound));
  } while (calls.size() < 3 && *checked.secondCallMs <= kSlowMs);
  checked.repeatable = std::ranges::count(calls, calls[0]) == std::ssize(calls);
  const auto worst = std::ranges::max_element(
      calls, {}, [&](const Outputs& outputs) { return validator.judge(outputs).verdict; });
  checked.outputs = *worst;
  checked.judgement = validator.judge(*worst);
  if (auto damage = findDamage(validator, bound)) {
    checked.judgement = std::move(*damage);
  } else if (bound.isPython() && !isRight(checked.judgement.verdict) && isRightAfterAWait(validator, bound)) {
    checked.judgement = faulty(
        fault::kOtherThread,
        "its output is not ready when it returns, but is a moment later; wait for that work before returning",
        checked.judgement.worst);
  } else if (const auto unwritten =
                 calls[0] == calls[1] ? std::nullopt : findUnwritten(validator.op.spec, calls[0], calls[1])) {
    checked.judgement = faulty(fault::kUnwritten, *unwritten, checked.judgement.worst);
    checked.repeatable.reset();
  } else if (validator.accepts(calls[1]) != validator.accepts(calls.back())) {
    checked.judgement = asRace(checked.judgement);
  } else if (checked.judgement.verdict == Verdict::Wrong) {
    checked.judgement =
        diagnose(validator, bound, worst == calls.begin() ? kFirstPoison : kSecondPoison, *worst);
  } else if (bound.returnsTensors() && !validator.op.allowsLowerPrecision()) {
    if (const auto rounded = findRoundedTo16Bits(validator.op.spec, validator.expected, *worst))
      checked.judgement = faulty(fault::kLowerPrecision, *rounded);
  }
  return checked;
}

}  // namespace

Judgement compare(const Op& op, const Problem& problem, const Outputs& expected, const Outputs& actual) {
  if (expected != actual) return op.validate(problem, expected, actual);
  if (!op.validatesReference()) return {};
  Judgement judgement = op.validate(problem, expected, actual);
  if (isRight(judgement.verdict)) judgement.verdict = Verdict::Identical;
  return judgement;
}

Outputs Validator::completed(const BoundKernel& bound, Outputs outputs) const {
  outputs = op.reordered(problem, expected, std::move(outputs), bound.omitted());
  for (std::size_t port = 0; isEdgeCase && port < outputs.size(); ++port) {
    if (bound.returnedFloat16(port)) outputs[port] = withoutFloat16Overflow(expected[port], outputs[port]);
  }
  for (const auto port : bound.omitted()) outputs[port] = op.placeholder(problem, expected, outputs, port);
  return outputs;
}

const Judgement& Validator::judge(const Outputs& actual) {
  std::vector<std::size_t> hashes;
  for (const Array& array : actual)
    hashes.push_back(std::hash<std::string_view>()(
        {reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size()}));
  const auto known = byHashes_.find(hashes);
  return known != byHashes_.end() ? known->second
                                  : byHashes_[hashes] = compare(op, problem, expected, actual);
}

Checked runReference(BoundKernel& bound) {
  bound.poison(kFirstPoison);
  const double milliseconds = bound.call();
  return {{}, bound.outputs(), milliseconds};
}

std::optional<Judgement> findDamage(const Validator& validator, const BoundKernel& bound) {
  if (const auto where = bound.overrun()) return faulty(fault::kOutOfBounds, "it writes " + *where);
  if (const auto port = bound.ports().changedInput(validator.problem))
    return faulty(fault::kInputChanged,
                  fmt::format("it changes its input '{}'", validator.op.spec.inputs[*port].name));
  return std::nullopt;
}

Checked check(Validator& validator, BoundKernel& bound) {
  try {
    return checkCalls(validator, bound);
  } catch (const FaultError& error) {
    return {error.judgement(), {}};
  }
}

Checked check(const Op& op, const Problem& problem, const Outputs& expected, BoundKernel& bound) {
  Validator validator(op, problem, expected);
  return check(validator, bound);
}

}  // namespace ks
