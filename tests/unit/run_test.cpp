// Statistics, speed-ups and their wording.
#include <numeric>

#include "kernels/core/random.h"
#include "profiling/model/wording.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

TEST(Statistics, MedianAndQuartiles) {
  const Summary summary = summarise(std::vector<double>{9, 1, 3, 100});
  EXPECT_EQ(summary.median, 6);
  EXPECT_EQ(summary.lowerQuartile, 2.5);
  EXPECT_EQ(summary.upperQuartile, 31.75);
  EXPECT_EQ(summarise(std::vector<double>{4}).medianHigh, 4);
}

TEST(Statistics, TheIntervalUsuallyHoldsTheTrueMedian) {
  Random random(1);
  int held = 0;
  for (int bound = 0; bound < 200; ++bound) {
    std::vector<double> samples(100);
    for (auto& sample : samples) sample = 10 + random.normal();
    const Summary summary = summarise(samples);
    if (summary.medianLow < 10 && summary.medianHigh > 10) ++held;
    ASSERT_LT(summary.medianHigh - summary.medianLow, 1.2);
  }
  EXPECT_GT(held, 170);
}

Case timed(const std::map<std::string, double>& medians, Verdict verdict = Verdict::Identical) {
  Case row;
  row.judgement.verdict = verdict;
  for (const auto& [name, median] : medians) row.timings.push_back(Series::of(name, {median}));
  return row;
}

TEST(Speedup, ComparesLikeWithLike) {
  const Case kernel = timed({{mode::kCold, 1}, {mode::kColdPlain, 2}});
  const Speedup held = speedup(kernel, timed({{mode::kCold, 10}})).value_or(Speedup{});
  EXPECT_EQ(held.factor.value, 10);
  const Speedup plain = speedup(kernel, timed({{mode::kColdPlain, 10}})).value_or(Speedup{});
  EXPECT_EQ(plain.factor.value, 5);
  EXPECT_EQ(formatSpeedup(held, kernel), "about 10×");
  EXPECT_EQ(formatSpeedup(plain, kernel), "5× (with launch overhead)");
  EXPECT_FALSE(speedup(timed({{mode::kWall, 1}}), kernel));
  EXPECT_FALSE(speedup(timed({{mode::kCold, 1}}, Verdict::Wrong), kernel));
}

TEST(Wording, ThreeDigitsAndAFittingUnit) {
  EXPECT_EQ(formatTime(0.04123), "41.2 µs");
  EXPECT_EQ(formatTime(0.99999), "1.00 ms");
  EXPECT_EQ(formatTime(2194), "2.19 s");
  EXPECT_EQ(formatFactor(Estimate::exactly(1234.4)), "about 1,230×");
  EXPECT_EQ(formatSpread(summarise(std::vector<double>{9, 10, 11})), "10.0 ms ± 5.0%");
}

TEST(Wording, AFigureKeepsOnlyTheDigitsThatAreKnown) {
  for (const auto& [figure, text] :
       std::vector<std::pair<Estimate, std::string>>{{{1.234, 1.21, 1.26}, "1.23"},
                                                     {{8.19, 8.0, 8.4}, "8.2"},
                                                     {{8.19, 7, 10}, "8"},
                                                     {{324, 321, 327}, "324"},
                                                     {{324, 310, 338}, "about 320"},
                                                     {{445, 100, 2000}, "about 400"},
                                                     {{0.0123, 0.011, 0.014}, "0.012"},
                                                     {{9.999, 9.99, 10.01}, "10.0"}})
    EXPECT_EQ(formatKnown(figure), text);
  EXPECT_EQ(formatGain({0.25, 0.24, 0.26}), "4.0× slower");
  EXPECT_EQ(formatGain({1.04, 0.98, 1.1}), "faster");
}

TEST(Speedup, OverTwoSamplesOfAReferenceHasOneDigit) {
  Case kernel, reference;
  kernel.device = reference.device = DeviceId::cuda(0);
  const auto shown = [&](const char* name, const std::vector<double>& samples) {
    kernel.timings = {Series::of(name, std::vector(400, 1.0))};
    reference.timings = {Series::of(name, samples)};
    return formatSpeedup(speedup(kernel, reference), kernel);
  };
  EXPECT_EQ(shown(mode::kColdPlain, {323, 325}), "about 300×");
  EXPECT_EQ(shown(mode::kColdPlain, std::vector(50, 1.52)), "1.5×");
  EXPECT_EQ(shown(mode::kCold, std::vector(50, 1.52)), "1.52×");
}

TEST(ParamSpec, AcceptsOnlyWhatItDescribes) {
  const ParamSpec count{"count", "", ParamSpec::Type::Integer, 1, 8, {}, {}};
  const ParamSpec share{"share", "", ParamSpec::Type::Real, 0, 1, {}, {}};
  EXPECT_EQ(count.parse("8"), ParamValue(std::int64_t{8}));
  EXPECT_EQ(share.parse("1e-1"), ParamValue(0.1));
  for (const char* text : {"0", "9", "2.5", "3x", "", "99999999999999999999"}) {
    EXPECT_TRUE(
        mentions(inputErrorOf([&] { count.parse(text); }), "count must be a whole number from 1 to 8"))
        << text;
  }
  EXPECT_TRUE(mentions(inputErrorOf([&] { share.parse("nan"); }), "share must be"));
}

}  // namespace
}  // namespace ks::test
