// What a report on a bench run says of cliffs, and of PyTorch and float32.
#include "profiling/report/writers.h"
#include "tests/support/runs.h"

namespace ks::test {
namespace {

std::string markdownOn(const std::vector<TimedWorkload>& rows) {
  return toMarkdown(reportOn(benchRunOf(rows)));
}

TEST(BenchReport, CountsWhatIsSlowerAndListsItFirst) {
  const std::string report = markdownOn({{"fps/a@float32", "cuda", 1},
                                         {"fps/a@float32", "torch.compile", 4},
                                         {"fps/a@float16", "cuda", 2},
                                         {"fps/a@float16", "torch.compile", 1}});
  for (const char* part : {"Slower than PyTorch by more than the noise: 1 of 2.",
                           "Slower than float32 by more than the noise: 1 of 1."})
    EXPECT_LT(report.find(part), report.find("Verdicts")) << report;
  const auto slower = report.find("| cuda | 2.00 ms | torch.compile | 1.00 ms |");
  const auto faster = report.find("| cuda | 1.00 ms | torch.compile | 4.00 ms |");
  ASSERT_NE(faster, std::string::npos) << report;
  EXPECT_LT(slower, faster) << report;
}

TEST(BenchReport, ShortensALongComparisonButKeepsEverySlowerRow) {
  const auto withSlower = [](int slower) {
    std::vector<TimedWorkload> rows;
    for (int i = 0; i < 40; ++i) {
      const std::string workload = "fps/w" + std::to_string(i);
      rows.insert(rows.end(), {{workload, "cuda", i < slower ? 4.0 : 1.0}, {workload, "torch.eager", 2}});
    }
    return markdownOn(rows);
  };
  EXPECT_TRUE(mentions(withSlower(3), "the lowest 24 of 40 speed-ups"));
  EXPECT_TRUE(mentions(withSlower(30), "the lowest 30 of 40 speed-ups"));
}

TEST(BenchReport, NamesTheSteepestCliff) {
  const std::string report = markdownOn({{"fps/cloud_uniform", "cuda", 1},
                                         {"fps/cloud_room", "cuda", 4},
                                         {"fps/cloud_line", "cuda", 5},
                                         {"fps/batch_1", "cuda", 1},
                                         {"fps/batch_2", "cuda", 2}});
  for (const char* part :
       {"The sweeps have 2 cliffs. At the steepest, cuda takes 5.00 times as long",
        "| fps by cloud | cuda | line | 5.00 ms | 5.00 |", "| fps by batch | cuda | 1 | 1.00 ms | 0.50 |"})
    EXPECT_TRUE(mentions(report, part));
  EXPECT_TRUE(
      mentions(markdownOn({{"fps/batch_1", "cuda", 1}, {"fps/batch_2", "cuda", 2}}), "have no cliff."));
}

TEST(BenchReport, SaysNothingOfWhatWasNotSwept) {
  const std::string report = markdownOn({{"fps/a", "reference", 1}, {"fps/a", "cuda", 2}});
  for (const char* part : {"Across the workloads", "cliff", "Slower than"})
    EXPECT_FALSE(mentions(report, part));
}

}  // namespace
}  // namespace ks::test
