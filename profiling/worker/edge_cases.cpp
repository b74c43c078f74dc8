#include "profiling/worker/edge_cases.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "kernels/core/error.h"
#include "kernels/core/memory.h"
#include "profiling/model/wording.h"
#include "profiling/worker/coverage.h"
#include "profiling/worker/repeated_batch.h"

namespace ks {
namespace {

constexpr std::uint64_t kRandomCases = 12;
constexpr const char* kExactSums = "exact_sums_in_the_shape_of_your_input";

// Each is made when its turn comes.
std::vector<LargeCase> casesOf(const Op& op, bool isLong) {
  std::vector<LargeCase> cases;
  const auto add = [&](const std::vector<TestCase>& made) {
    for (const TestCase& edge : made)
      cases.push_back({edge.name, [problem = edge.problem] { return problem; }});
  };
  add(op.edgeCases());
  if (!isLong) return cases;
  add(op.stressCases());
  for (std::uint64_t seed = 1; seed <= kRandomCases; ++seed)
    cases.push_back({fmt::format("random_{}", seed), [&op, seed] { return op.randomCase(seed); }});
  return cases;
}

// Whether the problem has a setting that the variant cannot know of. Its ports show their own types.
bool setsUnsupportedParam(const Op& op, const std::string& variant, const Params& params) {
  const auto own = op.userVariants.find(variant);
  return own != op.userVariants.end() &&
         std::ranges::any_of(own->second.unsupportedParams, [&](const std::string& name) {
           const ParamSpec& param = *op.spec.findParam(name);
           const auto& fallback = param.fallback;
           return param.role == ParamSpec::Role::Kernel && name != "index_type" && name != "precision" &&
                  fallback && params.contains(name) && params.at(name) != *fallback;
         });
}

// Many kernels for the ops on clouds read their features as float32 without looking, which is right for a run
// in float32. So only a run in 16 bits has the 16-bit cases.
bool isBeyondPrecisionOf(const Case& row, const OpSpec& spec, const Params& params) {
  const auto precisionIs = [](const Params& values, bool isFloat32) {
    return values.contains("precision") && (toString(values.at("precision")) == "float32") == isFloat32;
  };
  return spec.input == "cloud" && !spec.isUsers() && precisionIs(row.params, true) &&
         precisionIs(params, false);
}

class EdgeRun {
 public:
  EdgeRun(Machine& machine, const Op& op, DeviceId referenceDevice, Case& row, EdgeCaseResults& results)
      : machine_(machine), op_(op), referenceDevice_(referenceDevice), row_(row), results_(results) {}

  // A large case gets one call, and no search for the kind of fault.
  void run(const LargeCase& edge, bool isLarge) {
    if (results_.leftOut.contains(edge.name) || row_.judgement.fault == fault::kOutOfBounds) return;
    if (results_.failed.empty()) machine_.activity.stopIfCancelled();
    const auto setup = prepare(edge, isLarge);
    if (!setup) return;
    const auto phase = machine_.activity.phase({"edge case " + edge.name, Phase::Kind::EdgeCase, edge.name});
    const auto copies = copiesFor(op_.spec, setup->problem, edge);
    results_.failed.push_back(edge.name);
    try {
      const Judgement judgement =
          isLarge ? checkRepeated(*setup, copies, row_.variant, row_.device)
                  : check(setup->validator(), *setup->bind(row_.variant, row_.device)).judgement;
      if (isRight(judgement.verdict)) {
        ++results_.passed;
        noteCoverage(op_.spec, setup->problem, copies, results_.covered);
      } else if (judgement.fault == fault::kTolerance) {
        results_.leftOut[edge.name] = "its tolerance is larger than its answer";
      } else if (judgement.fault.empty() && setsUnsupportedParam(op_, row_.variant, setup->problem.params)) {
        throw UnsupportedError("it does not take that parameter");
      } else {
        if (results_.failed.size() == 1)
          row_.judgement = {judgement.verdict,
                            onEdgeCase(edge.name, judgement.reason),
                            {},
                            judgement.fault,
                            judgement.rule};
        return;
      }
    } catch (const UnsupportedError& error) {
      ++results_.declined;
      results_.whyDeclined.insert(error.what());
    } catch (const PreconditionError& error) {
      ++results_.declined;
      results_.whyDeclined.insert(error.what());
    } catch (const MemoryError& error) {
      results_.leftOut[edge.name] = error.what();
    }
    results_.failed.pop_back();
  }

 private:
  // Null if the case does not apply, or has no answer to judge the variant by. Neither is the variant's
  // fault.
  std::unique_ptr<Setup> prepare(const LargeCase& edge, bool isLarge) {
    const auto phase = machine_.activity.phase(
        {"reference on the edge case " + edge.name, Phase::Kind::EdgeCaseReference, edge.name});
    try {
      requireMemory(edge.hostBytes, "it");
      const MemoryCap cap(isLarge);
      Problem problem = edge.make();
      if (isBeyondPrecisionOf(row_, op_.spec, problem.params)) return nullptr;
      auto setup = std::make_unique<Setup>(machine_, op_, std::move(problem), referenceDevice_);
      const Outputs expected = runReference(*setup->bind(std::string(kReference), referenceDevice_)).outputs;
      setup->expect(expected);
      setup->validator().isEdgeCase = true;
      if (setup->validator().accepts(expected)) return setup;
      results_.leftOut[edge.name] = "the reference itself is beyond tolerance";
    } catch (const InputError& error) {
      results_.leftOut[edge.name] = error.what();
    } catch (const std::exception& error) {
      const std::string_view what = error.what();
      results_.leftOut[edge.name] = fmt::format("the reference failed: {}", what.substr(0, what.find('\n')));
      // The supervisor then leaves the case out, and goes on with a new worker.
      if (!machine_.isUsable(referenceDevice_)) throw DeviceLost();
    }
    return nullptr;
  }

  Machine& machine_;
  const Op& op_;
  DeviceId referenceDevice_;
  Case& row_;
  EdgeCaseResults& results_;
};

}  // namespace

void runEdgeCases(Machine& machine, const Op& op, DeviceId referenceDevice, Case& row) {
  EdgeCaseResults& results = row.edgeCases ? *row.edgeCases : row.edgeCases.emplace();
  EdgeRun edges(machine, op, referenceDevice, row, results);
  for (const auto& edge : casesOf(op, results.isLong)) edges.run(edge, false);
  if (!results.isLong) return;
  for (const auto& large : op.largeCases()) {
    if (results.failed.empty()) edges.run(large, true);
  }
}

void runExactSums(const Setup& group, Case& row) {
  if (!row.edgeCases || !row.edgeCases->failed.empty()) return;
  const auto exact = group.op.withExactSums(group.problem);
  if (!exact) return;
  EdgeRun(group.machine, group.op, group.referenceDevice, row, *row.edgeCases)
      .run({kExactSums, [&] { return *exact; }}, true);
}

Problem edgeCaseNamed(const Op& op, const std::function<Problem()>& own, const std::string& name) {
  if (name == kExactSums) return op.withExactSums(own()).value_or(Problem());
  // The longer sets take a while to make.
  for (const int set : {0, 1, 2}) {
    for (const auto& edge : set < 2 ? casesOf(op, set == 1) : op.largeCases()) {
      if (edge.name == name && !edge.repeatsBatch()) return edge.make();
    }
  }
  throw InputError("it is too large, so run the same command to see it again");
}

}  // namespace ks
