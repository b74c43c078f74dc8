// Which steps of bench's sweeps count as cliffs.
#include "profiling/analysis/cliffs.h"

#include "tests/support/runs.h"

namespace ks::test {
namespace {

std::vector<std::string> cliffsAmong(const std::vector<std::pair<std::string, double>>& times,
                                     const std::string& variant = "cuda") {
  std::vector<TimedWorkload> rows;
  rows.reserve(times.size());
  for (const auto& [workload, ms] : times) rows.push_back({"fps/" + workload, variant, ms});
  const ks::Run run = benchRunOf(rows);
  std::vector<std::string> cliffs;
  for (const SweptTimes& sweep : sweptTimesOf(run)) {
    for (const SweptTimes::Step& step : sweep.steps) {
      if (step.isCliff) cliffs.push_back(step.row->workload + " against " + step.against->workload);
    }
  }
  return cliffs;
}

using Texts = std::vector<std::string>;

TEST(Cliffs, ACloudMayCostThreeTimesTheUniformOne) {
  EXPECT_EQ(cliffsAmong(
                {{"cloud_heavy_tail", 3.1}, {"cloud_uniform", 1}, {"cloud_room", 2.9}, {"cloud_line", 0.1}}),
            Texts{"fps/cloud_heavy_tail against fps/cloud_uniform"});
  EXPECT_EQ(cliffsAmong({{"cloud_line", 0.1}, {"cloud_heavy_tail", 3.1}}), Texts());
}

TEST(Cliffs, AProblemIsHeldAgainstEveryLargerOne) {
  EXPECT_EQ(
      cliffsAmong({{"points_4096", 1.2}, {"points_8192", 1.1}, {"points_8193", 1}, {"points_16384", 9}}),
      Texts{"fps/points_4096 against fps/points_8193"});
}

TEST(Cliffs, SweepsAndReferencesAreKeptApart) {
  EXPECT_EQ(cliffsAmong({{"points_256", 5},
                         {"points_512", 6},
                         {"batched_points_1024", 3},
                         {"batch_1", 1},
                         {"batch_2", 2},
                         {"objects", 0.1}}),
            Texts());
  EXPECT_EQ(cliffsAmong({{"batch_1", 2}, {"batch_2", 1}}, "reference"), Texts());
}

}  // namespace
}  // namespace ks::test
