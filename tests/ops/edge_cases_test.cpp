// What the edge cases vary, and that the large ones pass right kernels and fail wrong ones.
#include <gtest/gtest.h>

#include "kernels/core/precision.h"
#include "profiling/worker/coverage.h"
#include "profiling/worker/edge_cases.h"
#include "profiling/worker/repeated_batch.h"
#include "tests/ops/harness.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

std::vector<std::string> opNames() {
  std::vector<std::string> names;
  for (const auto& op : builtInOps()) names.push_back(op->spec.name);
  return names;
}

class EdgeCases : public testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<Op> op = builtIn(GetParam());
  Activity activity;
  Machine machine{activity};
};

TEST_P(EdgeCases, VaryEveryAxisParameterAndOptionalPort) {
  Coverage coverage;
  for (const auto& edge : op->edgeCases()) noteCoverage(op->spec, edge.problem, 1, coverage);
  EXPECT_GE(coverage.ranges.at("B")[1], 3);
  for (const auto& [name, range] : coverage.ranges) EXPECT_LT(range[0], range[1]) << name;
  for (const auto& port : op->spec.inputs)
    EXPECT_EQ(coverage.values[port.name].size(), port.optional ? 2U : 0U) << port.name;
  for (const auto& param : op->spec.params) {
    // `centre` says only whether the port `centres` is given.
    if (param.choices.empty() || param.name == "centre") continue;
    EXPECT_EQ(coverage.values[param.name], std::set(param.choices.begin(), param.choices.end()))
        << param.name;
  }
}

TEST_P(EdgeCases, HaveNamesOfTheirOwn) {
  std::set<std::string> names;
  for (const auto& edge : namedCasesOf(*op)) EXPECT_TRUE(names.insert(edge.name).second) << edge.name;
  for (const auto& large : op->largeCases()) EXPECT_TRUE(names.insert(large.name).second) << large.name;
}

// The gigabytes themselves are left to a GPU, below.
TEST_P(EdgeCases, ARepeatedBatchHasTheSameAnswer) {
  int pastBytes = 0;
  for (const auto& large : op->largeCases()) {
    if (!large.repeatsBatch()) continue;
    ks::Setup setup(machine, *op, large.make(), DeviceId::cpu());
    const Judgement judgement = checkRepeated(setup, 3, "cpu", DeviceId::cpu());
    EXPECT_TRUE(isRight(judgement.verdict)) << large.name << ": " << judgement.reason;
    const auto bytes = setup.problem.inputBytes() + setup.problem.outputBytes();
    pastBytes += copiesFor(op->spec, setup.problem, large) * bytes > (std::size_t{1} << 31U) ? 1 : 0;
  }
  EXPECT_GT(pastBytes, 0);
}

TEST_P(EdgeCases, TheGpuKernelsPassTheLongSet) {
  KS_NEEDS_GPU();
  for (const char* variant : {"cuda-basic", "cuda"}) {
    Case row;
    row.variant = variant;
    row.device = DeviceId::cuda(0);
    row.edgeCases = EdgeCaseResults{.isLong = true};
    runEdgeCases(machine, *op, row.device, row);
    EXPECT_TRUE(isRight(row.judgement.verdict)) << variant << ": " << row.judgement.reason;
  }
}

INSTANTIATE_TEST_SUITE_P(, EdgeCases, testing::ValuesIn(opNames()),
                         [](const auto& info) { return info.param; });

// The right answer, less the terms of these rows in the bias's gradient.
Judgement withoutRows(const Op& op, const Problem& problem, std::int64_t first, std::int64_t count) {
  const Outputs expected = answerOf(op, "cpu", problem);
  const Array terms = widened(expected[0]);
  const Array sums = widened(expected[1]);
  std::vector<float> fewer(sums.values<float>().begin(), sums.values<float>().end());
  for (auto i = first * sums.size(); i < (first + count) * sums.size(); ++i)
    fewer[i % sums.size()] -= terms.values<float>()[i];
  return compare(op, problem, expected,
                 {expected[0], narrowed(Array::of(sums.shape(), fewer), expected[1].dtype())});
}

Problem exactBiasGradient(const Op& op, const Shape& shape, DType dtype) {
  const Problem shapes{{{"activation", "gelu"}}, {}, {{dtype, shape}}, {}};
  return op.withExactSums(shapes).value_or(Problem());
}

TEST(ExactSums, ShowOneMissingRowOfABiasGradient) {
  const auto op = builtIn("bias_act_backward");
  const Problem problem = exactBiasGradient(*op, {8, 1'000'000, 1}, DType::Float32);
  EXPECT_TRUE(isRight(withoutRows(*op, problem, 0, 0).verdict));
  EXPECT_TRUE(mentions(withoutRows(*op, problem, 7'999'999, 1).reason, "exact in any order"));
  EXPECT_EQ(withoutRows(*op, problem, 7'000'000, 1'000'000).verdict, Verdict::Wrong);
}

TEST(ExactSums, ShowAMissingBlockOfRowsIn16Bits) {
  const auto op = builtIn("bias_act_backward");
  for (const DType dtype : {DType::Float16, DType::BFloat16}) {
    const Problem problem = exactBiasGradient(*op, {1, 179'712, 8}, dtype);
    EXPECT_TRUE(isRight(withoutRows(*op, problem, 0, 0).verdict));
    EXPECT_EQ(withoutRows(*op, problem, 1000, 256).verdict, Verdict::Wrong);
  }
}

TEST(ExactSums, LeaveNoToleranceInPoolingOrScattering) {
  for (const char* name : {"bev_pool", "group_points_backward", "three_interpolate_backward"}) {
    const auto op = builtIn(name);
    const auto cases = op->edgeCases();
    const Problem& problem = std::ranges::find(cases, "exact_sums", &TestCase::name)->problem;
    const Outputs expected = referenceOf(*op, problem);
    std::vector<float> values(expected[0].values<float>().begin(), expected[0].values<float>().end());
    ASSERT_GT(values[0], 1000) << name;
    values[0] -= 0.01F;
    EXPECT_EQ(compare(*op, problem, expected, {Array::of(expected[0].shape(), values)}).verdict,
              Verdict::Wrong)
        << name;
  }
}

}  // namespace
}  // namespace ks::test
