// What is read at a glance: a case's place among its rivals, the table's figures, and the bars.
#include "profiling/analysis/standing.h"

#include "profiling/analysis/answer.h"
#include "profiling/model/measurements.h"
#include "profiling/report/bar_charts.h"
#include "profiling/report/case_tables.h"
#include "tests/support/runs.h"

namespace ks::test {
namespace {

class Standing : public testing::Test {
 protected:
  ks::Run runOf(const std::vector<Case>& cases) {
    return ks::Run::load(writeRun(scratch_, "run" + std::to_string(++runs_), cases));
  }
  ks::Run rivals() {
    return runOf({timedCase("reference", 54), timedCase("mine", 18), timedCase("cuda", 1)});
  }
  static std::vector<ChartModel::Box> boxesOf(const ChartModel& chart) {
    std::vector<ChartModel::Box> boxes;
    for (const auto& mark : chart.marks) {
      if (const auto* box = std::get_if<ChartModel::Box>(&mark)) boxes.push_back(*box);
    }
    return boxes;
  }

 private:
  Scratch scratch_;
  int runs_ = 0;
};

TEST_F(Standing, TheHeadlineSetsAKernelAgainstTheFastestFirst) {
  const ks::Run run = rivals();
  EXPECT_TRUE(
      mentions(answerFor(run, run.cases[1]).sentence,
               "18.0× slower than cuda, which is the fastest of 3, and 3.0× faster than the reference."));
  EXPECT_EQ(describeStanding(run.cases, run.cases[2]),
            "the fastest of 3, 18.0× faster than mine and 54× faster than the reference");
}

TEST_F(Standing, AWrongKernelOrOneOnAnotherDeviceOrProblemIsNoRival) {
  Case wrong = timedCase("wrong", 0.1);
  wrong.judgement.verdict = Verdict::Wrong;
  Case onCpu = timedCase("cpu", 0.2);
  onCpu.device = DeviceId::cpu();
  onCpu.timings[0].mode = mode::kWall;
  Case smaller = timedCase("cuda", 0.3);
  smaller.group = 1;
  const std::vector cases{timedCase("reference", 4), timedCase("mine", 2), wrong, onCpu, smaller};
  EXPECT_EQ(rankedVariants(cases, cases[1]), (std::vector{&cases[1], cases.data()}));
  EXPECT_EQ(describeStanding(cases, cases[2]), "");
  EXPECT_EQ(describeStanding(cases, cases[3]), "");
  EXPECT_EQ(fastestOf(std::span(cases).first(4)), &cases[1]);
}

TEST_F(Standing, ALeadWithinTheNoiseIsNotCalledFaster) {
  const std::vector cases{timedCase("reference", 1.001, 0.05), timedCase("mine", 1, 0.05)};
  EXPECT_EQ(describeStanding(cases, cases[1]), "within noise of the reference");
}

TEST_F(Standing, AnyRowCanBeTheBaseOfTheSpeedup) {
  using case_column::kSpeedup;
  const ks::Run run = rivals();
  EXPECT_DOUBLE_EQ(cellOf(run, run.cases[2], kSpeedup).number.value_or(0), 54);
  EXPECT_DOUBLE_EQ(cellOf(run, run.cases[2], kSpeedup, nullptr, "mine").number.value_or(0), 18);
  EXPECT_DOUBLE_EQ(cellOf(run, run.cases[0], kSpeedup, nullptr, "mine").number.value_or(0), 1.0 / 3);
  EXPECT_EQ(headingOf(kSpeedup, "mine").label, "Speed-up over mine");
  EXPECT_FALSE(mentions(describeStanding(run.cases, run.cases[2], "mine"), "reference"));
}

TEST_F(Standing, TheTableHasTheBandwidthAndTheLargestErrors) {
  using enum case_column::Id;
  Case mine = timedCase("mine", 1);
  mine.metrics[metric::kEffectiveBandwidth] = 2.5e12;
  mine.maxErrors = MaxErrors{3e-6, 0.25};
  Case broken = failedCase("broken");
  broken.maxErrors = MaxErrors{INFINITY, INFINITY};
  const ks::Run run = runOf({timedCase("reference", 2), mine, broken});
  const Table table = caseTable(run, run.cases, {kBandwidth, kAbsoluteError, kRelativeError});
  ASSERT_EQ(table.columns.size(), 3U);
  EXPECT_EQ(table.columns[0].label, "GB/s");
  EXPECT_EQ(table.rows[1][0].text, "2,500");
  EXPECT_EQ(table.rows[1][1].number, 3e-6);
  EXPECT_EQ(table.rows[1][2].text, "0.25");
  EXPECT_EQ(table.rows[0][1].text, "");
  EXPECT_EQ(table.rows[2][1].number, HUGE_VAL) << "a NaN must survive the run folder, and sort last";
}

TEST_F(Standing, BarsStartAtZeroSoThatEighteenTimesLooksLikeIt) {
  const ks::Run run = runOf({timedCase("mine", 18), timedCase("cuda", 1)});
  const ChartModel chart = variantsChart("", {run, run.cases[0]});
  EXPECT_EQ(chart.x.scale, ChartModel::Axis::Scale::Linear);
  EXPECT_EQ(chart.x.range.value_or(Extent()).low, 0);
  const auto boxes = boxesOf(chart);
  ASSERT_EQ(boxes.size(), 2U);
  EXPECT_DOUBLE_EQ((boxes[0].to.x - boxes[0].from.x) / (boxes[1].to.x - boxes[1].from.x), 18);
}

TEST_F(Standing, ALogAxisHasPointsAndNoBars) {
  const ks::Run run = rivals();
  const ChartModel chart = variantsChart("", {run, run.cases[0]});
  EXPECT_EQ(chart.x.scale, ChartModel::Axis::Scale::Log);
  EXPECT_TRUE(boxesOf(chart).empty());
  std::vector<double> dots;
  for (const auto& mark : chart.marks) {
    const auto* line = std::get_if<ChartModel::Line>(&mark);
    if (line != nullptr && line->symbol == ChartModel::Line::Symbol::Dot) dots.push_back(line->points[0].x);
  }
  EXPECT_EQ(dots, (std::vector<double>{54, 18, 1}));
}

}  // namespace
}  // namespace ks::test
