// The diagnosis of flawed and mended kernels: on recorded counters, and on a GPU.
#include "profiling/analysis/roofline.h"
#include "profiling/counters/ncu.h"
#include "profiling/model/diagnosis_text.h"
#include "profiling/supervisor/counters_pass.h"
#include "tests/counters/recorded.h"

namespace ks::test {
namespace {

using Cause = Bottleneck::Cause;

constexpr const char* kMark = "the flaw shows here";

class FlawedExample : public testing::TestWithParam<std::string> {
 protected:
  // Excess traffic is the whole call's, and has no line.
  static void expectFlaw(const std::vector<Bottleneck>& diagnosis, const Listing& listing) {
    ASSERT_FALSE(diagnosis.empty());
    const Bottleneck& first = diagnosis.front();
    EXPECT_EQ(toString(first.cause), GetParam()) << describe(first).text();
    EXPECT_TRUE(describe(first).headline.starts_with("Bound by ")) << describe(first).text();
    if (first.cause == Cause::ExcessTraffic) return;
    EXPECT_TRUE(mentions(listing.textOf({first.file, first.line}), kMark)) << describe(first).text();
  }

  static void expectNoFlaw(const std::vector<Bottleneck>& diagnosis) {
    ASSERT_EQ(diagnosis.size(), 1) << (diagnosis.empty() ? "" : describe(diagnosis.front()).text());
    EXPECT_FALSE(diagnosis.front().isFlaw()) << describe(diagnosis.front()).text();
  }
};

TEST_P(FlawedExample, HasItsFlawFirstAndOnItsLine) {
  const auto [row, profile] = RecordedCall(GetParam() + "-flawed");
  expectFlaw(diagnose(profile, row), profile.listing);
}

TEST_P(FlawedExample, IsNotAccusedOnceMended) {
  const auto [row, profile] = RecordedCall(GetParam() + "-mended");
  expectNoFlaw(diagnose(profile, row));
}

TEST_P(FlawedExample, IsDiagnosedLikewiseOnAGpu) {
  if (!hasGpu() || findNcu().empty()) GTEST_SKIP() << "there is no GPU, or no ncu";
  const Scratch scratch;
  const RecordedCall recorded(GetParam() + "-flawed");
  Argv words{"run",
             recorded.row.op,
             "--kernel",
             sourceFile("examples/bottlenecks/" + GetParam() + ".cu"),
             "--sweep",
             "MENDED=0,1",
             "--variant",
             "reference",
             "--quick",
             "--no-stress",
             "--ncu",
             "--out",
             scratch.path("run")};
  if (recorded.row.params.contains("activation")) words.insert(words.end(), {"--set", "activation=silu"});
  const Finished finished = kernelscope(words);
  ASSERT_EQ(finished.code, 0) << finished.err;
  const ks::Run run = Run::load(scratch.path("run"));
  ASSERT_EQ(run.cases.size(), 3);
  expectFlaw(run.cases[1].diagnosis, *run.listingOf(run.cases[1]));
  expectNoFlaw(run.cases[2].diagnosis);
  EXPECT_TRUE(fs::exists(run.ncuReportOf(run.cases[1])));
}

INSTANTIATE_TEST_SUITE_P(, FlawedExample,
                         testing::Values("bank_conflicts", "uncoalesced_global", "low_occupancy",
                                         "small_grid", "register_spills", "divergence", "fp64", "atomics",
                                         "launch_overhead", "excess_traffic"),
                         [](const auto& info) { return info.param; });

TEST(Diagnosis, AKernelThatOnlyStreamsIsAtTheLimitOfDram) {
  const auto [row, profile] = RecordedCall("excess_traffic-mended");
  const Bottleneck first = diagnose(profile, row).at(0);
  EXPECT_EQ(first.cause, Cause::DramBound);
  EXPECT_TRUE(mentions(describe(first).evidence, "the op's minimum traffic"));
}

TEST(Diagnosis, OfTwoFlawsTheOneWithMoreTimeAtStakeIsFirst) {
  for (const bool conflictsAreLonger : {true, false}) {
    KernelProfile profile = RecordedCall("bank_conflicts-flawed").profile;
    const KernelProfile other = RecordedCall("uncoalesced_global-flawed").profile;
    profile.counters.kernels.push_back(other.counters.kernels.at(0));
    profile.listing.kernels.push_back(other.listing.kernels.at(0));
    profile.counters.kernels[0].values.durationNs = conflictsAreLonger ? 7e5 : 3e5;
    profile.counters.kernels[1].values.durationNs = conflictsAreLonger ? 3e5 : 7e5;
    const auto diagnosis = diagnose(profile, {});
    ASSERT_GE(diagnosis.size(), 2);
    EXPECT_EQ(diagnosis[conflictsAreLonger ? 0 : 1].cause, Cause::BankConflicts);
    EXPECT_EQ(diagnosis[conflictsAreLonger ? 1 : 0].cause, Cause::UncoalescedGlobal);
  }
}

TEST(Diagnosis, AFlawThatAnotherLimitHidesIsNotSaidToBindTheCall) {
  auto [row, profile] = RecordedCall("bank_conflicts-flawed");
  profile.counters.kernels[0].values.dramPercent = 90;
  const auto diagnosis = diagnose(profile, row);
  EXPECT_TRUE(describe(diagnosis.at(0)).headline.starts_with("Little time at stake: 32-way bank conflicts"));
  EXPECT_EQ(diagnosis.back().cause, Cause::DramBound);
}

TEST(Diagnosis, AGridOfJustTheBlocksThatFitIsBoundByOccupancy) {
  for (const double waves : {0.97, 1.0}) {
    auto [row, profile] = RecordedCall("low_occupancy-flawed");
    profile.counters.kernels[0].values.waves = waves;
    profile.counters.kernels[0].grid = {static_cast<int>(528 * waves), 1, 1};
    const auto diagnosis = diagnose(profile, row);
    EXPECT_EQ(diagnosis.at(0).cause, Cause::LowOccupancy);
    EXPECT_EQ(std::ranges::count(diagnosis, Cause::SmallGrid, &Bottleneck::cause), 0);
  }
}

TEST(Diagnosis, BlocksOfLessThanAWarpAreNamedThoughAtomicsBoundTheKernel) {
  auto [row, profile] = RecordedCall("atomics-flawed");
  const auto namesBlocks = [&] {
    return std::ranges::count(diagnose(profile, row), Cause::LowOccupancy, &Bottleneck::cause) > 0;
  };
  auto& kernel = profile.counters.kernels[0];
  kernel.limiter = OccupancyLimiter::Blocks;
  kernel.values.theoreticalOccupancyPercent = 50;
  kernel.values.waves = 8;
  kernel.block = {32, 1, 1};
  EXPECT_FALSE(namesBlocks());
  kernel.block = {8, 1, 1};
  EXPECT_TRUE(namesBlocks());
}

TEST(Diagnosis, OfSeveralLaunchesInTheSourceNoneIsGuessed) {
  auto [row, profile] = RecordedCall("small_grid-flawed");
  const Bottleneck launch = diagnose(profile, row).at(0);
  profile.listing.sources.at(launch.file) += "other_biasAct<<<1, 1>>>(a);\n";
  EXPECT_EQ(diagnose(profile, row).at(0).line, launch.line);
  profile.listing.sources.at(launch.file) += "biasAct <<<1, 1>>>(a);\n";
  EXPECT_TRUE(
      mentions(profile.listing.textOf({launch.file, diagnose(profile, row).at(0).line}), "__global__"));
}

TEST(Diagnosis, WithoutSourceCountersItSaysWhatWasNotChecked) {
  const auto textWithout = [](const std::string& name) {
    auto [row, profile] = RecordedCall(name);
    for (Instruction& instruction : profile.listing.kernels[0]) instruction.costs = {};
    return describe(diagnose(profile, row).at(0)).text();
  };
  EXPECT_TRUE(mentions(textWithout("bank_conflicts-flawed"), "could not be checked"));
  EXPECT_TRUE(mentions(textWithout("fp64-flawed"), "Bound by double precision"));
}

TEST(Diagnosis, TrafficThatOnlyTheFlushesCauseIsNoFlaw) {
  auto [row, profile] = RecordedCall("excess_traffic-flawed");
  row.gpuWork.at(1).ms /= 2;
  EXPECT_EQ(std::ranges::count(diagnose(profile, row), Cause::ExcessTraffic, &Bottleneck::cause), 0);
}

TEST(Diagnosis, AnyCounterMayBeAbsent) {
  for (const CounterDescription& counter : counterDescriptions()) {
    auto [row, profile] = RecordedCall("atomics-flawed");
    (profile.counters.kernels[0].values.*counter.value).reset();
    for (const Bottleneck& bottleneck : diagnose(profile, row)) {
      EXPECT_TRUE(std::isfinite(bottleneck.atStake.value_or(0))) << counter.name;
      EXPECT_FALSE(mentions(describe(bottleneck).text(), "nan")) << counter.name;
    }
  }
}

TEST(Diagnosis, TheRooflineIsMeasuredWhereThereAreCounters) {
  const Scratch scratch;
  ks::Run run = Run::load(writeProfiledRun(scratch, "run", {{"mine", "bank_conflicts-flawed"}}));
  Case& row = run.cases[0];
  row.roofline = RooflineData{1e9, 1e8, 6e10, 3e9};
  const CounterValues values = row.counters.value_or(CaseCounters()).total().values;
  const Roofline measured = Roofline::around(run, row);
  EXPECT_DOUBLE_EQ(measured.points.at(0).intensity,
                   values.flops.value_or(0) / values.dramBytes().value_or(0));
  EXPECT_TRUE(mentions(measured.sentence, "Bound by shared memory"));
  // 48 channels at 64 disparities, on tiles that overhang the image a little.
  EXPECT_NEAR(values.flops.value_or(0) / (2.0 * 48 * 64 * 179712), 1.1, 0.1);
  row.counters.reset();
  const Roofline textbook = Roofline::around(run, row);
  EXPECT_DOUBLE_EQ(textbook.points.at(0).intensity, 10);
  EXPECT_FALSE(mentions(textbook.sentence, "roof"));
}

TEST(Diagnosis, EveryReportCarriesItAndTheHotLines) {
  const Scratch scratch;
  const std::string run = writeProfiledRun(
      scratch, "run", {{"mine", "bank_conflicts-flawed"}, {"cuda", "bank_conflicts-mended"}});
  const Case mine = Run::load(run).cases[0];
  const std::string line = std::to_string(mine.diagnosis.at(0).line);
  for (const std::string name : {"r.html", "r.md", "r.csv", "r.json"}) {
    ASSERT_EQ(kernelscope({"report", run, "--out", scratch.path(name)}).code, 0);
    const std::string text = readFile(scratch.path(name));
    EXPECT_TRUE(mentions(text, "Bound by shared memory: 32-way bank conflicts at")) << name;
    EXPECT_TRUE(mentions(text, name == "r.csv" ? "conflicts.cu:" + line + " " : kMark)) << name;
  }
  const Json first = Json::parse(readFile(scratch.path("r.json")))["cases"][0]["diagnosis"][0];
  EXPECT_EQ(first["cause"], "bank_conflicts");
  EXPECT_EQ(first["file"], "/examples/bank_conflicts.cu");
  EXPECT_EQ(first["line"].dump(), line);
  EXPECT_TRUE(mentions(readFile(scratch.path("r.md")), "| Counter | mine | cuda |"));
}

TEST(CasesToProfile, AreTheChosenOnesAndTheFastest) {
  std::vector cases{timedCase("reference", 9), timedCase("cuda-basic", 5), timedCase("cuda", 1),
                    failedCase("bad"), timedCase("cpu", 0.1)};
  cases.back().device = DeviceId::cpu();
  const auto chosen = [&](const RunArguments& arguments) {
    Argv names;
    for (const Case& row : casesToProfile(arguments, cases)) names.push_back(row.variant);
    return names;
  };
  RunArguments arguments;
  EXPECT_EQ(chosen(arguments), (Argv{"reference", "cuda-basic", "cuda"}));
  arguments.variants = {"cuda"};
  EXPECT_EQ(chosen(arguments), Argv{"cuda"});
  arguments.variants = {"reference"};
  cases.emplace_back(timedCase("mine", 3)).build.emplace();
  EXPECT_EQ(chosen(arguments), (Argv{"mine", "cuda"}));
  arguments.ncuVariants = {"reference"};
  EXPECT_EQ(chosen(arguments), (Argv{"reference", "cuda"}));
}

}  // namespace
}  // namespace ks::test
