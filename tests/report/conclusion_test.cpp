// What a report opens with, and how it sums up a long sweep.
#include "profiling/model/measurements.h"
#include "profiling/report/writers.h"
#include "tests/support/runs.h"

namespace ks::test {
namespace {

class Conclusion : public testing::Test {
 protected:
  ks::Run runOf(const std::vector<Case>& cases) {
    return ks::Run::load(writeRun(scratch_, "run" + std::to_string(++runs_), cases));
  }
  static Case mine(double medianMs) {
    Case row = timedCase("mine", medianMs);
    row.build = KernelBuild{"mine", "/code/mine.cu", {}};
    return row;
  }
  /// As Markdown.
  static std::string sectionOf(Report report, const std::string& title) {
    std::erase_if(report.sections, [&](const Report::Section& section) { return section.title != title; });
    report.verdict = {};
    return toMarkdown(report);
  }

 private:
  Scratch scratch_;
  int runs_ = 0;
};

TEST_F(Conclusion, ItSaysWhatIsWrongWhichIsFastestAndWhatLimitsIt) {
  Case cuda = timedCase("cuda", 1);
  cuda.metrics = {{metric::kEffectiveBandwidth, 3.6e12}, {metric::kBandwidthUtilisation, 0.9}};
  const Report report = reportOn(runOf({timedCase("reference", 54), mine(18), failedCase("tiled"), cuda}));
  EXPECT_EQ(report.verdict.text,
            "tiled is wrong. cuda is fastest, at 1.00 ms: 18.0× faster than mine and 54× faster than the "
            "reference.");
  EXPECT_EQ(report.verdict.tone, Tone::Bad);
  EXPECT_EQ(report.sections.at(0).title, "Conclusion");
  for (const char* part : {"step 3 is bad", "18.0× slower than cuda", "Bound by memory bandwidth"})
    EXPECT_TRUE(mentions(sectionOf(report, "Conclusion"), part));
}

TEST_F(Conclusion, ThePictureIsOfAKernelEvenIfTheReferenceIsFaster) {
  const auto picturedAmong = [&](const std::vector<Case>& cases) {
    ks::Run run = runOf(cases);
    for (Case& row : run.cases) {
      if (row.headline() != nullptr) row.outputs = row.view = {{"picks", "picks.npy"}};
    }
    std::string pictured;
    reportOn(run, {.illustrate = [&](const ks::Run& /*run*/, const Case& row) {
               pictured += row.variant;
               return Illustrator::result_type();
             }});
    return pictured;
  };
  EXPECT_EQ(picturedAmong({timedCase("reference", 1), timedCase("basic", 3), timedCase("cuda", 2)}), "cuda");
  EXPECT_EQ(picturedAmong({timedCase("reference", 1), timedCase("cuda", 2), mine(3)}), "mine");
  // A kernel that failed without outputs has nothing to show.
  EXPECT_EQ(picturedAmong({timedCase("reference", 3), timedCase("cuda", 2), failedCase("tiled")}), "cuda");
}

TEST_F(Conclusion, TheReportHasShapesLaunchesTheRooflineAndTheBaseline) {
  Case reference = timedCase("reference", 54);
  reference.tensors = {{"points", {2, 4096, 3}, "bfloat16"}};
  Case row = mine(2);
  row.gpuWork = {{.name = "pick", .ms = 2, .grid = {132, 1, 1}, .block = {384, 1, 1}, .registers = 167}};
  row.roofline = RooflineData{4e9, 1e9, 5e10, 2.5e9};
  const ks::Run before = runOf({reference, mine(1)});
  const Report report = reportOn(runOf({reference, row}), {.baseline = &before});
  const std::string html = toHtml(report);
  for (const char* part : {"4096", "bfloat16", "Launch configuration of mine", ">132<", ">384<", ">167<",
                           "Roofline of Card A", "Time against baseline"})
    EXPECT_TRUE(mentions(html, part));
  EXPECT_TRUE(mentions(report.verdict.text, "There is a regression against the baseline."));
}

TEST_F(Conclusion, AGpuIsNeverSaidToBeFasterThanACpu) {
  Case cpu = timedCase("cpu", 0.5);
  cpu.device = DeviceId::cpu();
  cpu.timings[0].mode = mode::kWall;
  const Report report = reportOn(runOf({timedCase("reference", 4), timedCase("cuda", 1), cpu}));
  EXPECT_EQ(report.verdict.text, "cuda is fastest, at 1.00 ms: 4.0× faster than the reference.");
  EXPECT_TRUE(mentions(sectionOf(report, "Method"), "among the variants on one kind of device"));
}

TEST_F(Conclusion, OfNsightComputesLaunchesItNamesTheLongest) {
  std::vector launches{timedCase("init", 1), timedCase("daxpy", 3), timedCase("check", 2)};
  ks::Run run = runOf(launches);
  run.manifest.origin = Origin::NsightCompute;
  for (Case& row : run.cases) {
    row.timings[0].mode = mode::kReported;
    row.judgement.verdict = Verdict::Skipped;
    row.counters.emplace();
  }
  EXPECT_EQ(reportOn(run).verdict.text, "daxpy takes 3.00 ms, the longest of 3 launches.");
}

TEST_F(Conclusion, ALongSweepIsSummedUpAndShowsItsLargestProblem) {
  std::vector<Case> cases;
  for (int group = 0; group < 250; ++group) {
    // The largest is neither the first nor the last.
    const std::int64_t samples = 1 + ((group + 100) % 250);
    const auto size = static_cast<double>(samples);
    for (Case row : {timedCase("reference", 4 * size), samples == 7 ? failedCase("mine") : mine(size)}) {
      row.group = group;
      row.params = {{"samples", samples}};
      row.tensors = {{"indices", {1, samples}, "int32", true}};
      cases.push_back(row);
    }
  }
  const Report report = reportOn(runOf(cases));
  EXPECT_TRUE(report.verdict.text.starts_with(
      "mine is wrong. On the largest of 250 problems, mine is fastest, at 250 ms"))
      << report.verdict.text;
  EXPECT_TRUE(mentions(sectionOf(report, "Conclusion"), "mine is fastest on 249 of the 250 problems."));
  const std::string verdicts = sectionOf(report, "Verdicts");
  for (const char* part : {"| mine | 249 | **1** | 249 | 1.00 ms to 250 ms | 4.00× | 4.00× |",
                           "On the largest problem", "all 500 cases"})
    EXPECT_TRUE(mentions(verdicts, part));
  EXPECT_LT(std::ranges::count(toMarkdown(report), '\n'), 120);
  EXPECT_EQ(dataOf(runOf(cases), false).summary.rows.size(), 500U);
}

}  // namespace
}  // namespace ks::test
