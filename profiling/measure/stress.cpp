#include "profiling/measure/stress.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/api/error.h"
#include "profiling/run/protocol.h"

namespace ks {
namespace {

constexpr std::uint64_t kRandomCases = 12;
// A first kernel is often a slow one, and larger cases would take it minutes.
constexpr std::int64_t kMostElements = 2'000'000;

std::vector<TestCase> edgeCasesOf(const Op& op) {
  auto cases = op.awkwardCases();
  for (std::uint64_t seed = 1; seed <= kRandomCases; ++seed)
    cases.push_back({fmt::format("random_{}", seed), op.randomCase(seed), {}});
  std::erase_if(cases, [](const TestCase& edge) {
    return std::ranges::any_of(edge.problem.inputs,
                               [](const Array& input) { return input && input.size() > kMostElements; });
  });
  return cases;
}

// Whether the problem has a setting that the variant cannot know of. Its ports show their own types.
bool asksTheUntold(const Op& op, const std::string& variant, const Params& params) {
  const auto own = op.own.find(variant);
  return own != op.own.end() && std::ranges::any_of(own->second.untold, [&](const std::string& name) {
           const auto& fallback = op.spec.findParam(name)->fallback;
           return name != "index_type" && name != "precision" && fallback && params.contains(name) &&
                  params.at(name) != *fallback;
         });
}

}  // namespace

void runEdgeCases(Machine& machine, const Op& op, const std::string& referenceDevice, Case& row) {
  Stress& stress = row.stress.emplace();
  Judgement first;
  for (auto& [name, problem, known] : edgeCasesOf(op)) {
    Setup setup(machine, op, std::move(problem), referenceDevice);
    Examiner& examiner = setup.examiner();
    const auto phase = machine.activity.phase(kEdgeCasePhase + name);
    stress.failed.push_back(name);
    try {
      const Judgement judgement = check(examiner, *setup.trial(row.variant, row.device)).judgement;
      if (!isRight(judgement.verdict)) {
        if (judgement.fault.empty() && asksTheUntold(op, row.variant, setup.problem.params))
          throw UnsupportedError("it does not take that parameter");
        if (stress.failed.size() == 1) first = judgement;
        // The memory round the ports may be damaged.
        if (judgement.fault == fault::kOutOfBounds) break;
        continue;
      }
      ++stress.passed;
    } catch (const UnsupportedError&) {
      ++stress.declined;
    }
    stress.failed.pop_back();
  }
  if (stress.failed.empty()) return;
  row.judgement = {first.verdict, onEdgeCase(stress.failed[0], first.reason), {}, first.fault, first.rule};
}

Problem edgeCaseNamed(const Op& op, const std::string& name) {
  const auto cases = edgeCasesOf(op);
  return cases.at(std::ranges::find(cases, name, &TestCase::name) - cases.begin()).problem;
}

}  // namespace ks
