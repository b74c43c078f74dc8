// How often `compare` cries wolf, and how often it sees a slowdown, on seeded runs.
#include <cmath>

#include "kernels/core/random.h"
#include "profiling/analysis/compare.h"
#include "tests/support/runs.h"

namespace ks::test {
namespace {

/// Standard deviations of the logarithm of a time.
struct Machine {
  const char* device;
  const char* mode;
  double ofARun;     ///< shared by all of its cases
  double ofACase;    ///< shared by all of its samples, which so do not show it
  double ofASample;  ///< which only ever adds time
  int samples;
  int threads = 1;  ///< with more, a fifth of the kernels, and all that take under 1 ms, take a quarter
                    ///< longer in half of the runs
  double milliseconds = 10;
};

constexpr std::array kMachines{Machine{"cuda:0", mode::kCold, 0.004, 0.006, 0.005, 40},
                               Machine{"cpu", mode::kWall, 0.012, 0.018, 0.02, 40},
                               Machine{"cpu", mode::kWall, 0.012, 0.018, 0.02, 5}};

// The first case takes `slowdown` times as long as it should.
ks::Run runOn(const Machine& machine, int cases, double slowdown, Random& random) {
  ks::Run run;
  run.manifest = {.status = RunStatus::Complete,
                  .machine = {.devices = {{.id = DeviceId::cpu(), .threads = machine.threads}}}};
  run.manifest.specs.emplace_back().name = "fps";
  const double shared = machine.ofARun * random.normal();
  for (int i = 0; i < cases; ++i) {
    Case& row = run.cases.emplace_back(timedCase("kernel" + std::to_string(i), 1, 0, 1));
    const double placing =
        machine.threads > 1 && (i % 5 == 4 || machine.milliseconds < 1) && random.uniform() < 0.5 ? 1.25 : 1;
    const double typical = machine.milliseconds * (i == 0 ? slowdown : 1) * placing *
                           std::exp(shared + machine.ofACase * random.normal());
    std::vector<double> samples(machine.samples);
    for (double& sample : samples) sample = typical * std::exp(machine.ofASample * std::abs(random.normal()));
    row.device = DeviceId::parse(machine.device);
    row.timings = {Series::of(machine.mode, samples)};
  }
  return run;
}

// Of the comparisons of each of some runs with each of some later ones.
double shareRegressed(const Machine& machine, int cases, double slowdown, double threshold) {
  constexpr int kRuns = 20;
  Random random(1);
  std::vector<ks::Run> olds;
  olds.reserve(kRuns);
  for (int i = 0; i < kRuns; ++i) olds.push_back(runOn(machine, cases, 1, random));
  double regressed = 0;
  for (int i = 0; i < kRuns; ++i) {
    const ks::Run after = runOn(machine, cases, slowdown, random);
    for (const ks::Run& before : olds) regressed += compare(before, after, threshold).regressed() ? 1 : 0;
  }
  return regressed / (kRuns * kRuns);
}

TEST(FalseAlarms, TheSameCodeFailsAtMostOnceInTwentyHoweverManyCasesThereAre) {
  for (const Machine& machine : kMachines) {
    for (const int cases : {1, 8, 60}) {
      for (const double threshold : {0.0, kDefaultThreshold})
        EXPECT_LE(shareRegressed(machine, cases, 1, threshold), 0.05) << machine.device << ", " << cases;
    }
  }
}

TEST(FalseAlarms, OneCaseThatIsAFifthSlowerIsStillFound) {
  for (const int cases : {1, 8, 60}) {
    EXPECT_EQ(shareRegressed(kMachines[0], cases, 1.2, kDefaultThreshold), 1) << cases;
    EXPECT_GT(shareRegressed(kMachines[1], cases, 1.2, kDefaultThreshold), 0.9) << cases;
  }
}

TEST(FalseAlarms, WhereThreadsLandFailsNoLongComparison) {
  const Machine threaded{"cpu", mode::kWall, 0.005, 0.01, 0.04, 40, 2};
  EXPECT_LE(shareRegressed(threaded, 30, 1, kDefaultThreshold), 0.05);
  EXPECT_GT(shareRegressed(threaded, 30, 1.7, kDefaultThreshold), 0.95);
  EXPECT_GT(shareRegressed(threaded, 2, 1.2, kDefaultThreshold), 0.95);
}

TEST(FalseAlarms, NorThatOfOneShortThreadedCall) {
  const Machine threaded{"cpu", mode::kWall, 0.005, 0.01, 0.04, 40, 2, 0.5};
  EXPECT_LE(shareRegressed(threaded, 1, 1, kDefaultThreshold), 0.05);
  EXPECT_GT(shareRegressed(threaded, 1, 2, kDefaultThreshold), 0.95);
}

TEST(FalseAlarms, AShortCallWithoutThreadsIsStillFoundAFifthSlower) {
  const Machine machine{"cpu", mode::kWall, 0, 0, 0.01, 40, 2, 1.5};
  Random random(1);
  const ks::Run before = runOn(machine, 1, 1, random);
  ks::Run after = runOn(machine, 1, 1.2, random);
  const Comparison threaded = compare(before, after, kDefaultThreshold);
  EXPECT_FALSE(threaded.regressed() || threaded.isDecided());
  EXPECT_TRUE(mentions(threaded.changes[0].advice, "OMP_NUM_THREADS=1"));
  after.cases[0].build.emplace().isSerial = true;
  EXPECT_TRUE(compare(before, after, kDefaultThreshold).regressed());
}

TEST(FalseAlarms, AHostBoundRowIsNeitherFasterNorSlowerByTheHostsShift) {
  const auto runWith = [](double referenceMs, double onGpuMs) {
    ks::Run run;
    run.manifest.status = RunStatus::Complete;
    run.manifest.specs.emplace_back().name = "fps";
    run.cases = {timedCase("reference", referenceMs), timedCase("cuda", 0.1)};
    run.cases[0].timings[0].mode = mode::kColdPlain;
    if (onGpuMs > 0) run.cases[0].gpuWork = {{.name = "sort", .ms = onGpuMs}};
    return run;
  };
  const auto outcome = [&](double beforeMs, double afterMs, double onGpuMs) {
    const ks::Run before = runWith(beforeMs, onGpuMs);
    const ks::Run after = runWith(afterMs, onGpuMs);
    const Comparison comparison = compare(before, after);
    EXPECT_TRUE(comparison.isDecided()) << "the reference is not under test";
    return toString(comparison.changes[0].outcome);
  };
  for (const double onGpuMs : {0.0, 0.2}) {
    EXPECT_EQ(outcome(1.25, 1, onGpuMs), "undecided");
    EXPECT_EQ(outcome(1, 1.25, onGpuMs), "undecided");
    EXPECT_EQ(outcome(1, 1.01, onGpuMs), "same");
    EXPECT_EQ(outcome(2, 1, onGpuMs), "faster");
  }
  EXPECT_EQ(outcome(1.25, 1, 0.95), "faster");
  EXPECT_EQ(outcome(1, 1.25, 0.95), "slower");
}

TEST(FalseAlarms, AUsersReferenceLeavesAComparisonOpenOnlyIfItWasEdited) {
  const auto runWith = [](const char* hash) {
    ks::Run run;
    run.manifest = {.status = RunStatus::Complete, .userFiles = {{"/op/reference.py", hash}}};
    OpSpec& spec = run.manifest.specs.emplace_back();
    spec.name = "fps";
    spec.variants.emplace_back().file = "/op/reference.py";
    run.cases = {timedCase("reference", 10, 0, 1), timedCase("mine", 1)};
    run.cases[1].build.emplace();
    return run;
  };
  EXPECT_EQ(compare(runWith("a"), runWith("a")).tally(),
            "No regression, at a threshold of 5%: 1 same, 1 undecided.");
  EXPECT_TRUE(compare(runWith("a"), runWith("b")).tally().starts_with("Undecided"));
}

}  // namespace
}  // namespace ks::test
