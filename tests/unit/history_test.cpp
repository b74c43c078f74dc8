// The steps of a kernel's history: their results, sources, diffs and chart.
#include "profiling/report/history_chart.h"
#include "tests/support/runs.h"

namespace ks::test {
namespace {

using Symbol = ChartModel::Line::Symbol;

constexpr const char* kKernel = "/code/mine.cu";

Case ofKernel(Case row) {
  row.build = KernelBuild{"mine", kKernel, {}};
  return row;
}

class KernelHistory : public testing::Test {
 protected:
  RunSummary add(const std::vector<Case>& cases, const std::map<std::string, std::string>& sources = {}) {
    RunManifest manifest = ks::Run::load(pattern_).manifest;
    manifest.specs[0].variants.push_back({"mine", DeviceKind::Any, "", "", kKernel});
    for (const auto& [path, text] : sources) manifest.userFiles[path] = sha256(text);
    RunWriter writer(scratch.path("runs/" + std::to_string(++steps_)), "", manifest);
    beginHistory(writer.folder(), sources, true);
    for (const Case& row : cases) writer.append(row);
    writer.finish(RunStatus::Complete);
    return RunSummary::of(ks::Run::load(writer.folder()));
  }

  Scratch scratch;

 private:
  std::string pattern_ = writeRun(scratch, "pattern", {});
  int steps_ = 0;
};

TEST_F(KernelHistory, AStepIsTheKernelsFailureOrElseItsFastestBuild) {
  const std::vector builds{timedCase("cuda", 1), ofKernel(timedCase("mine[A=1]", 5)),
                           ofKernel(timedCase("mine[A=2]", 3))};
  add(builds);
  add({builds[1], ofKernel(failedCase("mine[A=2]"))});
  add({builds[0]});
  const auto steps = summariseRuns(scratch.path("runs"));
  ASSERT_EQ(steps.size(), 3U);
  EXPECT_EQ(steps[0].resultOf(kKernel)->medianMs, 3);
  EXPECT_EQ(steps[1].resultOf(kKernel)->verdict, Verdict::Wrong);
  EXPECT_EQ(steps[2].resultOf(kKernel)->verdict, Verdict::Skipped);
}

TEST_F(KernelHistory, AStepThatWasCutShortIsNotCalledRight) {
  Case first = ofKernel(timedCase("mine", 2));
  first.isProvisional = true;
  const std::vector<HistoryStep> steps{{"step 1", add({first}).kernels.at(0)}};
  EXPECT_FALSE(isRight(steps[0].result.verdict));
  EXPECT_EQ(historyChart(steps, 0, -1).tips.at(0).text, "step 1\nno final verdict");
}

TEST_F(KernelHistory, AStepKeepsItsSourceAndItsDiffCoversItsHeaders) {
  const RunSummary first = add({}, {{kKernel, "same\nold\n"}, {"/code/tile.cuh", "16\n"}});
  const RunSummary second = add({}, {{kKernel, "same\nnew\n"}, {"/code/tile.cuh", "32\n"}});
  EXPECT_EQ(sourceOf(first, kKernel), "same\nold\n");
  const std::string diff = diffOf(first, second, kKernel);
  for (const char* part : {"--- a/mine.cu\n", " same\n-old\n+new\n", "+++ b/tile.cuh\n", "-16\n+32\n"})
    EXPECT_TRUE(mentions(diff, part));
  EXPECT_EQ(diffOf(second, second, kKernel), "");

  // As a run of an earlier release has it.
  fs::remove_all(first.folder / "sources");
  EXPECT_TRUE(mentions(inputErrorOf([&] { diffOf(first, second, kKernel); }), "has no copy of"));
}

TEST_F(KernelHistory, TheChartJoinsOnlyTheTimesOfOneProblem) {
  const std::vector<HistoryStep> steps{{"1", {kKernel, Verdict::Identical, 4, "large"}},
                                       {"2", {kKernel, Verdict::Wrong, {}, "large"}},
                                       {"3", {kKernel, Verdict::Identical, 0.1, "small"}},
                                       {"4", {kKernel, Verdict::Equivalent, 2, "large"}}};
  const ChartModel chart = historyChart(steps, 3, 0);
  std::vector<Symbol> symbols;
  std::map<ChartModel::Line::Style, std::vector<double>> lines;
  for (const auto& mark : chart.marks) {
    const auto& line = std::get<ChartModel::Line>(mark);
    if (line.symbol != Symbol::None) symbols.push_back(line.symbol);
    if (line.points.size() == 2) lines[line.style] = {line.points[0].y, line.points[1].y};
  }
  EXPECT_EQ(symbols,
            (std::vector{Symbol::Dot, Symbol::DownTriangle, Symbol::Diamond, Symbol::Dot, Symbol::Ring}));
  EXPECT_EQ(lines[ChartModel::Line::Style::Solid], (std::vector<double>{4, 2}));
  EXPECT_EQ(lines[ChartModel::Line::Style::Dashed], (std::vector<double>{4, 4}));
  EXPECT_TRUE(mentions(chart.tips.at(2).text, "on another problem: small"));
}

}  // namespace
}  // namespace ks::test
