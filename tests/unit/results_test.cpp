// What is worked out from a run for the window.
#include <cmath>

#include "profiling/analysis/answer.h"
#include "profiling/analysis/roofline.h"
#include "profiling/analysis/sweep.h"
#include "profiling/base/json_fields.h"
#include "profiling/model/wording.h"
#include "profiling/pictures/match.h"
#include "profiling/report/sample_charts.h"
#include "profiling/report/writers.h"
#include "profiling/supervisor/open_target.h"
#include "tests/support/runs.h"

namespace ks::test {
namespace {

Sweep::Curve curveOf(const std::map<double, double>& times) {
  Sweep::Curve curve;
  for (const auto& [size, time] : times) curve[size] = {time, 0.99 * time, 1.01 * time};
  return curve;
}

Crossover crossoverWith(const std::map<double, double>& gpu, const std::string& parameter = "points",
                        const std::map<double, double>& transfers = {}) {
  return crossoverOf(
      {parameter,
       {{"cpu", curveOf({{10, 1}, {100, 10}, {1000, 100}, {10000, 1000}})}, {"cuda", curveOf(gpu)}},
       {"cuda"},
       curveOf(transfers)});
}

TEST(Crossover, ItIsWhereTheGpuWinsForGood) {
  EXPECT_NEAR(crossoverWith({{10, 30}, {100, 30}, {1000, 30}}).value.value_or(0), 300, 1e-6);
  EXPECT_GT(crossoverWith({{10, 0.5}, {100, 5}, {1000, 200}, {10000, 500}}).value.value_or(0), 1000);
  EXPECT_TRUE(mentions(crossoverWith({{10, 0.5}, {100, 1}}).sentence,
                       "at every size tried: 2.00× at 10 points, and 10.0× at 100"));
  EXPECT_TRUE(mentions(crossoverWith({{10, 0.5}, {100, 50}}).sentence, "The CPU still wins at 100 points"));
  EXPECT_EQ(crossoverWith({{10, 30}, {1000, 30}}, "radius").sentence, "");
}

TEST(Crossover, WithTransfersItComesLaterOrNever) {
  const std::map<double, double> gpu{{10, 3}, {100, 3}, {1000, 3}};
  const Crossover later = crossoverWith(gpu, "points", {{10, 47}, {100, 47}, {1000, 47}});
  EXPECT_NEAR(later.withTransfers.value_or(0), 500, 1e-6);
  EXPECT_TRUE(mentions(later.sentence, "The GPU wins from about 30 points, and by 33× at 1,000"));
  EXPECT_TRUE(
      mentions(later.sentence, "With transfers, it wins from about 500 points, and by 2.00× at 1,000"));
  EXPECT_TRUE(mentions(crossoverWith(gpu, "points", {{10, 1}, {1000, 100}}).sentence,
                       "With transfers, the CPU still wins at 1,000"));
  EXPECT_TRUE(mentions(crossoverWith(gpu).sentence, "did not time the transfers"));
}

TEST(Sweep, ItsChartShowsTheParametersThatChangedWithIt) {
  ks::Run run;
  run.manifest.request.settings = {{"points", {"100", "400"}}};
  for (const auto& [points, radius] : {std::pair<std::int64_t, double>(100, 2.5), {400, 0.75}}) {
    Case& row = run.cases.emplace_back(timedCase("cuda", 1));
    row.params.insert({{"points", points}, {"radius", radius}});
  }
  const Sweep sweep = sweepsThrough(run, run.cases[0]).at(0);
  EXPECT_EQ(describeFollowers(sweep.followers),
            std::vector<std::string>{"radius, from left to right: 2.5, 0.75"});
  for (const char* label : {">radius<", ">2.5<", ">0.75<"})
    EXPECT_TRUE(mentions(toSvg(sweepChart("", sweep)).text, label));
}

TEST(Answer, AGapOnFewSamplesIsNotCalledNoise) {
  const auto wordsOn = [](double milliseconds, int samples) {
    const Scratch scratch;
    const ks::Run run = ks::Run::load(writeRun(
        scratch, "run", {timedCase("reference", 10), timedCase("cuda", milliseconds, 0.002, samples)}));
    return answerFor(run, run.cases[1]).sentence + " " +
           formatSpeedup(speedup(run.cases[1], run.cases[0]), run.cases[1]);
  };
  EXPECT_TRUE(mentions(wordsOn(19, 5),
                       "perhaps 1.90× slower than the reference (too few samples). 0.53× (too few samples)"));
  EXPECT_TRUE(mentions(wordsOn(19, 41), ": 1.90× slower than the reference."));
  EXPECT_TRUE(mentions(wordsOn(30, 5), ": 3.0× slower than the reference."));
  EXPECT_TRUE(mentions(wordsOn(10.1, 41), "within noise of the reference. 0.99× (within noise)"));
}

TEST(Roofline, OperationsAreASumOfProducts) {
  OpSpec spec;
  spec.operations = "9*N*S + 2 * N";
  EXPECT_EQ(spec.countOperations({{"N", 10}, {"S", 3}}), 290);
  for (const char* bad : {"", "N*", "N+", "M", "N-1", "2N"}) {
    spec.operations = bad;
    EXPECT_FALSE(spec.countOperations({{"N", 10}})) << bad;
  }
}

TEST(Roofline, ItSaysWhereACaseStandsOrWhyItHasNoPlace) {
  const auto sentenceOn = [](std::optional<RooflineData> work) {
    ks::Run run;
    run.cases = {timedCase("cuda", 1)};
    run.cases[0].roofline = work;
    return Roofline::around(run, run.cases[0]).sentence;
  };
  EXPECT_EQ(sentenceOn(RooflineData{1e9, 1e3, 4e9, 1e9}),
            "By the textbook algorithm's count, cuda reaches 1 TFLOP/s. That does not say what bounds it.");
  EXPECT_TRUE(mentions(sentenceOn(RooflineData{1e9, 1e3, 0, 0}), "did not measure"));
  EXPECT_TRUE(mentions(sentenceOn(RooflineData{1e9, 0, 1, 1}), "do not count"));
  EXPECT_TRUE(mentions(sentenceOn({}), "do not count"));
}

TEST(Occlusion, ItIsBesideWhatIsNearerAndAtTheEdgeButNotOnASlope) {
  std::vector<float> row(40, 2);
  std::fill_n(row.begin() + 20, 10, 8);
  row[5] = NAN;
  for (int x = 0; x < 40; ++x) row.push_back(0.4F * static_cast<float>(x));
  const Layer occluders = occludersOf({Array::of<float>({2, 40}, row), 1});
  std::string seen;
  for (const float value : occluders.pixels.values<float>())
    seen += std::isnan(value) ? '.' : (value == 8 ? '8' : 'x');
  EXPECT_EQ(seen, "xx............888888...................." + std::string(40, '.'));
}

TEST(Command, AnInputsOptionsOpenItAgain) {
  const Scratch scratch;
  const auto files = scratch.writePair(20, 10, 2);
  const OpenTarget pair{files[0], false, {files[1], files[2], 0.25, {}, "none", false, true}};
  const OpenTarget batch{
      scratch.writeSweep("a.bin", 10), false, {{}, {}, {}, 5}, {scratch.writeSweep("b.bin", 10)}};
  for (const auto& [target, isPair] : {std::pair(pair, true), {batch, false}}) {
    const InputLocation location = target.location(isPair);
    for (const auto& read :
         {InputLocation::fromArguments(location.arguments()), decodeJson<InputLocation>(toJson(location))})
      EXPECT_EQ(targetsAt(read).at(0).location(isPair).arguments(), location.arguments());
  }
}

TEST(Command, ABenchmarksRowNamesItsWorkload) {
  const Scratch scratch;
  ks::Run run = ks::Run::load(writeRun(scratch, "run", {timedCase("cuda", 1)}));
  run.manifest.request = {};
  run.manifest.request.bench = run.manifest.request.quick = true;
  run.manifest.request.workloads = {"fps/a", "fps/b"};
  run.cases[0].workload = "fps/b";
  EXPECT_EQ(run.manifest.command(run.cases[0]),
            (std::vector<std::string>{"kernelscope", "bench", "fps", "--workload", "fps/b", "--variant",
                                      "cuda", "--quick"}));
}

}  // namespace
}  // namespace ks::test
