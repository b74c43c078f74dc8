// What the inherited suites do not ask of chamfer and voxelize: coordinates that are not finite, faults in
// the later outputs, and the default grid.
#include <limits>

#include "kernels/core/error.h"
#include "kernels/ops/chamfer/cases.h"
#include "tests/ops/harness.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

void makeSomeNotFinite(Array& clouds) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  constexpr std::array kValues{std::numeric_limits<float>::quiet_NaN(), kInfinity, -kInfinity};
  for (std::int64_t i = 0; i < clouds.size(); i += 29) clouds.data<float>()[i] = kValues.at(i / 87 % 3);
}

class NotFinite : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "cpu") KS_NEEDS_GPU();
  }
  static Outputs answer(const Op& op, const Problem& problem) {
    return answerOf(op, GetParam(), problem, GetParam() == "cpu" ? "cpu" : "cuda:0");
  }
};

TEST_P(NotFinite, ChamferGivesTheReferencesIndicesAndPassesOnNan) {
  const auto op = builtIn("chamfer");
  Problem problem = op->randomCase(1);
  for (const int side : {0, 1}) makeSomeNotFinite(problem.inputs[side]);
  const Outputs expected = referenceOf(*op, problem);
  const Outputs actual = answer(*op, problem);
  EXPECT_TRUE(actual[2] == expected[2] && actual[3] == expected[3]);
  EXPECT_TRUE(isRight(compare(*op, problem, expected, actual).verdict));
  EXPECT_TRUE(std::isnan(actual[0].values<float>()[0]));
  EXPECT_TRUE(std::isfinite(actual[0].values<float>()[1]));
}

TEST_P(NotFinite, VoxelizeLeavesSuchPointsOut) {
  const auto op = builtIn("voxelize");
  Problem problem = op->randomCase(1);
  makeSomeNotFinite(problem.inputs[0]);
  const Outputs actual = answer(*op, problem);
  EXPECT_TRUE(actual == referenceOf(*op, problem));
  EXPECT_EQ(actual.back().values<int>()[0], -1);
}

INSTANTIATE_TEST_SUITE_P(, NotFinite, testing::Values("cpu", "cuda-basic", "cuda"),
                         [](const auto& info) { return info.param.substr(info.param.find('-') + 1); });

TEST(ChamferAndVoxelize, AFaultInAnyOutputIsWrongAndNamesThatOutput) {
  for (const char* name : {"chamfer", "chamfer_backward", "voxelize"}) {
    const auto op = builtIn(name);
    const Problem problem = op->randomCase(1);
    const Outputs expected = referenceOf(*op, problem);
    for (std::size_t port = 0; port < expected.size(); ++port) {
      Outputs actual = expected;
      actual[port] = Array::fromBytes(expected[port].dtype(), expected[port].shape(), expected[port].bytes());
      actual[port].bytes()[2] ^= std::byte{0x40};
      const Judgement judgement = compare(*op, problem, expected, actual);
      ASSERT_EQ(judgement.verdict, Verdict::Wrong) << op->spec.outputs[port].name;
      EXPECT_EQ(judgement.worst.at(0).port, op->spec.outputs[port].name);
    }
  }
}

TEST(ChamferAndVoxelize, AnotherOfTwoNearestPointsIsEquivalent) {
  const auto op = builtIn("chamfer");
  const Problem problem = chamfer::makeProblem({alongX({0, 2}), alongX({1}), {}, {}});
  const Outputs expected = referenceOf(*op, problem);
  Outputs actual = expected;
  actual[3] = Array::of<std::int64_t>({1, 1}, {1});
  EXPECT_EQ(compare(*op, problem, expected, actual).verdict, Verdict::Equivalent);
}

TEST(ChamferAndVoxelize, TheDefaultGridCoversACloudFarFromTheOrigin) {
  const auto op = builtIn("voxelize");
  const Arrays input{
      {"points", Array::of<float>({3, 3}, {5e5, 4e6, -3, 500'001, 4'000'002, 0, 5e5, 4e6, 7})}};
  const Problem problem = op->problem(input, op->resolve(input, op->spec.withDefaults({})));
  EXPECT_EQ(answerOf(*op, "cpu", problem).back(), Array::of<int>({1, 3}, {0, 1, 2}));
  EXPECT_THROW(op->resolve(input, op->spec.withDefaults({{"min_z", 2.0}, {"max_z", 1.0}})), InputError);
}

}  // namespace
}  // namespace ks::test
