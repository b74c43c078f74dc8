#include "profiling/measure/timing.h"

#include "tests/ops/harness.h"

namespace ks::test {
namespace {

TEST(Sampling, StopsOnceTheMedianIsKnown) {
  const Budget budget{1e9, 1, 400};
  EXPECT_EQ(takeSamples([] { return 1.0; }, budget).size(), 20U);
  double drifting = 1;
  EXPECT_EQ(takeSamples([&] { return drifting += 0.1; }, budget).size(), 400U);
}

TEST(Sampling, ASlowCallSpendsTheBudget) {
  EXPECT_EQ(takeSamples([] { return 5000.0; }, {1000, 1, 400}).size(), 1U);
  EXPECT_EQ(takeSamples([] { return 5000.0; }, {1000, 3, 400}).size(), 3U);
}

TEST(Sampling, OneFailedHoldVoidsTheSeries) {
  int calls = 0;
  EXPECT_TRUE(
      takeSamples([&] { return ++calls < 5 ? std::optional(1.0) : std::nullopt; }, {1e9, 1, 400}).empty());
}

TEST(Sampling, ASlowCpuCallIsNotRepeated) {
  const auto op = builtIn("fps");
  const Problem problem = op->randomCase(2);
  const auto device = openDevice("cpu");
  Activity activity;
  Trial trial(*op, "reference", problem, *device, activity);
  Case row;
  row.firstCallMs = 60'000;
  timeTrial(trial, Budget::interactive(), false, activity, row);
  EXPECT_EQ(activity.ticks(), 0U);
  ASSERT_NE(row.series(mode::kWall), nullptr);
  EXPECT_EQ(row.series(mode::kWall)->samplesMs, std::vector<double>{60'000});
}

}  // namespace
}  // namespace ks::test
