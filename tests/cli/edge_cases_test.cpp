// Kernels that are right on the user's input and wrong elsewhere, and what a run says of them.
#include <gtest/gtest.h>

#include "kernels/core/memory.h"
#include "tests/support/files.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

class EdgeCases : public testing::Test {
 protected:
  Finished run(const std::string& op, const Edits& edits, const Argv& more = {}) const {
    const bool onPair = op.starts_with("corr") || op.starts_with("bias");
    Argv words{"run",       op,
               "--input",   onPair ? scratch.writePair(64, 40, 5)[0] : scratch.writeSweep("sweep.bin", 600),
               "--kernel",  starter(scratch, op, "mine.cpp", edits),
               "--variant", "reference",
               "--device",  "cpu",
               "--quick"};
    words.insert(words.end(), more.begin(), more.end());
    return kernelscope(
        words, {"KERNELSCOPE_CACHE=" + scratch.path("cache"), "KERNELSCOPE_RUNS=" + scratch.path("runs")});
  }

  Json rowOf(const std::string& op, const Edits& edits, int code, Argv more = {}) const {
    more.emplace_back("--json");
    const Finished finished = run(op, edits, more);
    EXPECT_EQ(finished.code, code) << finished.err << finished.out;
    return caseOf(finished.json(), "mine");
  }

  Scratch scratch;
};

Edits declining(const std::string& condition) {
  return {
      {"  const Args args(*call);\n#pragma", "  const Args args(*call);\n  if (" + condition +
                                                 ") return {KS_UNSUPPORTED, \"it is not ready\"};\n#pragma"}};
}

TEST_F(EdgeCases, ADefaultRunFailsAKernelThatIgnoresTheBatch) {
  const Edits firstCloudOnly{{"a.points + 3 * b * a.N", "a.points"}};
  const Json row = rowOf("fps", firstCloudOnly, 1);
  EXPECT_EQ(row["verdict"], "wrong");
  EXPECT_TRUE(mentions(row["reason"], "it is right on your input, but on the edge case 'three_clouds'"));
  EXPECT_EQ(row["replay"]["sizes"], "points [3, 257, 3]");
  EXPECT_TRUE(row["median_ms"].is_null());

  const Json unchecked = rowOf("fps", firstCloudOnly, 0, {"--no-stress"});
  EXPECT_FALSE(unchecked.contains("stress"));
  EXPECT_EQ(run("fps", {}, {"--no-stress", "--stress"}).code, 2);
}

TEST_F(EdgeCases, TheResultSaysWhatWasCoveredAndDeclined) {
  const Finished finished = run("fps", declining("args.N > 5000"));
  EXPECT_EQ(finished.code, 0);
  for (const char* part : {"1 declined, 0 failed; it declined because it is not ready", "B 1 to 67",
                           "N 1 to 4099", "index_type int32, int64", "lengths absent, given"})
    EXPECT_TRUE(mentions(finished.out, part));
}

TEST_F(EdgeCases, AKernelThatNeverRanIsExitCode3) {
  const Finished finished = run("fps", declining("true"));
  EXPECT_EQ(finished.code, 3);
  EXPECT_TRUE(mentions(finished.err, "your kernel 'mine' never ran: it is not ready"));
  EXPECT_EQ(run("fps", declining("args.N == 600"), {"--sweep", "points=500,600"}).code, 0);
}

TEST_F(EdgeCases, APointOnTheSphereIsOutside) {
  EXPECT_TRUE(mentions(
      rowOf("ball_query", {{"< a.radius * a.radius", "<= a.radius * a.radius"}}, 1)["reason"], "not <="));
}

TEST_F(EdgeCases, ATermThatIsMissingOnlyInTheUsersShapeShows) {
  const Json row = rowOf("bias_act_backward",
                         {{"sum += a.xGradient[at] = a.gradient[at] * (gate + z * rise);",
                           "a.xGradient[at] = a.gradient[at] * (gate + z * rise);\nif (a.C != 48 || at != "
                           "2559 * 48) sum += a.xGradient[at];"}},
                         1);
  EXPECT_TRUE(mentions(row["reason"], "bias_gradient[0]"));
}

TEST_F(EdgeCases, StressFindsAnIndexOf17Bits) {
  const Edits narrow{{"step < count ? pick : -1", "step < count ? pick & 0x1FFFF : -1"}};
  rowOf("fps", narrow, 0);
  EXPECT_EQ(rowOf("fps", narrow, 1, {"--stress"})["verdict"], "wrong");
}

TEST_F(EdgeCases, StressFindsAByteOffsetOf32Bits) {
  if (availableMemoryBytes() < 7'000'000'000) GTEST_SKIP() << "it needs 7 GB of memory";
  const Json row = rowOf("bias_act", {{"a.x[item]", "a.x[item * 4 % 0x80000000 / 4]"}}, 1, {"--stress"});
  EXPECT_EQ(row["stress"]["failed"], Json::array({"x_past_2^31_bytes"}));
  EXPECT_TRUE(mentions(row["reason"], "batch items, counting from item 7770"));
}

TEST_F(EdgeCases, AProblemThatCannotFitIsRefusedWithItsSize) {
  for (const auto& [op, settings] :
       {std::pair<std::string, Argv>("knn", {"--set", "points=1000000000", "--set", "batch=1000"}),
        {"correlation", {"--set", "disparities=4096", "--input", scratch.writePair(640, 480, 5)[0]}}}) {
    Argv words{"run", op};
    words.insert(words.end(), settings.begin(), settings.end());
    const Finished finished = kernelscope(words);
    EXPECT_EQ(finished.code, 2);
    EXPECT_TRUE(mentions(finished.err, "GB of memory"));
  }
}

TEST_F(EdgeCases, ASmallOutputIsKeptWholeBesideALargeOne) {
  const Json row = rowOf("bias_act_backward", {}, 0);
  EXPECT_GT(row["output_strides"]["x_gradient"], 1);
  EXPECT_EQ(row["output_strides"]["bias_gradient"], 1);
  EXPECT_EQ(row["output_stride"], row["output_strides"]["x_gradient"]);
}

}  // namespace
}  // namespace ks::test
