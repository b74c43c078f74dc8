#include "profiling/model/run_folder.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

Argv pointOps() {
  return {"fps",
          "ball_query",
          "knn",
          "group_points",
          "group_points_backward",
          "three_interpolate",
          "three_interpolate_backward",
          "set_abstraction",
          "chamfer",
          "chamfer_backward",
          "voxelize"};
}

void expectEveryOpRight(const std::string& cloud, const Argv& more = {}) {
  Argv words = pointOps();
  words.insert(words.begin(), "run");
  words.insert(words.end(), {"--input", cloud, "--quick", "--json"});
  words.insert(words.end(), more.begin(), more.end());
  const Finished finished = kernelscope(words);
  ASSERT_EQ(finished.code, 0) << finished.out << finished.err;
  const Json cases = finished.json()["cases"];
  ASSERT_EQ(cases.size(), 4 * pointOps().size());
  for (const auto& row : cases) {
    if (row["variant"] != "cpu") continue;
    EXPECT_TRUE(isRight(parseVerdict(row["verdict"].get<std::string>()))) << dump(row);
    EXPECT_FALSE(row["metrics"].empty());
    EXPECT_FALSE(row["view"].empty());
  }
}

TEST(PointOpsCommand, EveryOpRunsOnAnyCloudWithNoTyping) {
  const Scratch scratch;
  expectEveryOpRight(scratch.writeSweep("sweep.bin", 3000));
  expectEveryOpRight(scratch.write("one.xyz", "1 2 3\n"));
  expectEveryOpRight(scratch.write("same.xyz", "1 2 3\n1 2 3\n1 2 3\n1 2 3\n1 2 3\n"), {"--set", "batch=3"});
}

TEST(PointOpsCommand, TheLayerIsTimedWholeAndByStage) {
  const Scratch scratch;
  const Finished finished =
      kernelscope({"run", "set_abstraction", "--input", scratch.writeSweep("sweep.bin", 400), "--quick",
                   "--out", scratch.path("run")},
                  {"OMP_NUM_THREADS=1"});
  ASSERT_EQ(finished.code, 0) << finished.err;
  EXPECT_TRUE(mentions(finished.out, "by stage"));
  int timed = 0;
  for (const auto& row : ks::Run::load(scratch.path("run")).cases) {
    if (row.headline() == nullptr) continue;
    ++timed;
    Argv names;
    for (const auto& [name, time, kind] : row.stages) {
      names.push_back(name);
      EXPECT_GT(time.summary.median, 0);
    }
    Argv expected{"fps", "ball_query", "group_points", "mlp"};
    if (row.variant == "cuda") std::erase(expected, "group_points");
    EXPECT_EQ(names, expected) << row.variant;
  }
  EXPECT_GE(timed, 2);
}

TEST(PointOpsCommand, ALargeOutputKeepsEverySoManythRow) {
  const Scratch scratch;
  const auto grouped = [&](const std::string& keep) {
    const Finished finished = kernelscope(
        {"run", "group_points", "--input", scratch.writeSweep("sweep.bin", 2000), "--set", "channels=150",
         "--variant", "cpu", "--quick", "--keep", keep, "--out", scratch.path(keep)});
    EXPECT_EQ(finished.code, 0) << finished.err;
    const auto run = ks::Run::load(scratch.path(keep));
    EXPECT_EQ(run.cases.back().outputStride(), keep == "full" ? 1 : 2);
    return run.array(run.cases.back().outputs.at("grouped"));
  };
  const Array full = grouped("full");
  const Array thinned = grouped("views");
  ASSERT_EQ(thinned.shape(), (Shape{1, 250, 32, 150}));
  EXPECT_TRUE(std::ranges::equal(thinned.values<float>().subspan(4800, 4800),
                                 full.values<float>().subspan(9600, 4800)));
}

}  // namespace
}  // namespace ks::test
