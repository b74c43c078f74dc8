#include "profiling/worker/timing.h"

#include <set>

#include <thread>
#include "kernels/core/random.h"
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

TEST(Sampling, StopsOnceItsNoiseHasSettled) {
  int calls = 0;
  // Slow swings keep the median's interval wide, and the quartiles still.
  EXPECT_EQ(takeSamples([&] { return 1.0 + calls++ / 10 % 2; }, {1e9, 1, 400}).size(), 100U);
}

TEST(Sampling, VariantsTakeBlocksInARandomOrder) {
  std::string order;
  std::vector<Sampler> samplers;
  for (const char name : {'a', 'b'})
    samplers.push_back({[&order, name] { return static_cast<double>((order += name).size()); }});
  interleave(samplers, {1e9, 1, 400});
  ASSERT_EQ(order.size(), 800U);
  std::set<std::string> rounds;
  for (std::size_t start = 0; start < order.size(); start += 10) rounds.insert(order.substr(start, 10));
  EXPECT_EQ(rounds, (std::set<std::string>{"aaaaabbbbb", "bbbbbaaaaa"}));
}

// On a clock that wanders by some 10%, with noise that has a tail.
TEST(Sampling, AKernelIsSeldomCalledDifferentFromItselfAndASlowerOneIs) {
  Random random(1);
  const auto timesCalledDifferent = [&](double factor) {
    int called = 0;
    for (int run = 0; run < 40; ++run) {
      double clock = 1;
      const auto timeOf = [&](double scale) {
        return [&, scale] {
          return scale * (clock *= 1 + 0.004 * random.normal()) * (1 + 0.02 * std::exp(random.normal()));
        };
      };
      std::array samplers{Sampler{timeOf(1)}, Sampler{timeOf(factor)}};
      interleave(samplers, {1e9, 1, 200});
      called += areDifferent(summarise(samplers[0].samples), summarise(samplers[1].samples)) ? 1 : 0;
    }
    return called;
  };
  EXPECT_LE(timesCalledDifferent(1), 2);
  EXPECT_GE(timesCalledDifferent(1.15), 36);
}

std::string& callsSoFar() {
  static std::string calls;
  return calls;
}

// Longer than a block of samples, so that each block has only one.
template <char kName>
KsStatus slowKernel(const KsCall* /*call*/) {
  callsSoFar() += kName;
  std::this_thread::sleep_for(std::chrono::milliseconds(11));
  return {};
}

TEST(Sampling, AWarmSampleNeverFollowsAnotherVariantsCall) {
  const auto op = builtIn("fps");
  op->kernels["a"] = {KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, slowKernel<'a'>, nullptr};
  op->kernels["b"] = {KS_ABI_VERSION, KS_DEVICE_CPU, nullptr, slowKernel<'b'>, nullptr};
  Activity activity;
  Machine machine(activity);
  ks::Setup setup(machine, *op, op->randomCase(2), DeviceId::cpu());
  std::array<Case, 2> rows;
  std::vector<TimedVariant> timedVariants;
  for (Case& row : rows) {
    row.variant = timedVariants.empty() ? "a" : "b";
    row.device = DeviceId::cpu();
    timedVariants.push_back({&row});
  }
  timeTogether(setup, timedVariants, {1e9, 1, 12});
  EXPECT_GT(callsSoFar().size(), 24U);
  for (const char* alone : {"aba", "bab"})
    EXPECT_EQ(callsSoFar().find(alone), std::string::npos) << callsSoFar();
}

TEST(Sampling, ASlowCpuCallIsNotRepeated) {
  const auto op = builtIn("fps");
  Activity activity;
  Machine machine(activity);
  ks::Setup setup(machine, *op, op->randomCase(2), DeviceId::cpu());
  Case row;
  row.device = DeviceId::cpu();
  row.firstCallMs = 60'000;
  TimedVariant timedVariant{&row};
  timeTogether(setup, {&timedVariant, 1}, Budget::interactive());
  EXPECT_EQ(activity.ticks(), 0U);
  ASSERT_NE(row.series(mode::kWall), nullptr);
  EXPECT_EQ(row.series(mode::kWall)->samplesMs, std::vector<double>{60'000});
}

}  // namespace
}  // namespace ks::test
