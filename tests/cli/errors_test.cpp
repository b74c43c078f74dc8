// Bad input gets exit code 2 and a message that names it, and leaves no run behind.
#include "profiling/base/files.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

class BadInput : public testing::Test {
 protected:
  void expectRefusal(Argv words, const std::string& named, int code = 2) const {
    if (words[0] == "run") words.insert(words.end(), {"--out", scratch.path("run")});
    const Finished finished = kernelscope(words);
    EXPECT_EQ(finished.code, code) << named;
    EXPECT_TRUE(mentions(finished.err, named));
    EXPECT_EQ(finished.out, "");
    EXPECT_FALSE(fs::exists(scratch.path("run")));
  }
  void expectFpsRefusal(const Argv& more, const std::string& named, int code = 2) const {
    Argv words{"run", "fps", "--input", sweep};
    words.insert(words.end(), more.begin(), more.end());
    expectRefusal(words, named, code);
  }

  Scratch scratch;
  std::string sweep = scratch.writeSweep("sweep.bin", 200);
};

TEST_F(BadInput, MissingEmptyAndCutFiles) {
  const std::map<std::string, std::string> files{
      {scratch.path("gone.ply"), "gone.ply does not exist"},
      {scratch.write("empty.pcd", ""), "empty.pcd is empty"},
      {scratch.write("cut.bin", readFile(sweep).substr(0, 1001)), "cut.bin: it is cut short"},
      {scratch.write("notes.doc", "hello"), "notes.doc: this kind of file"}};
  for (const auto& [file, message] : files) {
    expectRefusal({"inspect", file}, message);
    expectRefusal({"run", "fps", "--input", file}, message);
    expectRefusal({"open", file}, message);
  }
  expectRefusal({"run", "fps", "--input", scratch.write("nan.xyz", "nan nan nan\n")},
                "nan.xyz has no finite points");
  expectRefusal({"run", "fps", "--input", scratch.write("none.off", "OFF\n0 0 0\n")},
                "none.off holds no points");
  expectRefusal({"screenshot", scratch.path("gone"), "--out", scratch.path("a.png")}, "gone does not exist");
}

TEST_F(BadInput, ParametersOutOfRange) {
  expectFpsRefusal({"--set", "samples=201"}, "samples is 201, but the cloud has only 200 points");
  expectFpsRefusal({"--sweep", "samples=5,0"}, "samples must be");
  expectFpsRefusal({"--set", "start=200"}, "start is 200");
  expectFpsRefusal({"--set", "points=50", "--set", "samples=51"}, "only 50 points");
  expectFpsRefusal({"--set", "points=1000000000", "--set", "batch=9"}, "GB of memory");
  expectRefusal({"run", "knn", "--input", sweep, "--set", "neighbours=201"}, "neighbours is 201");
  expectRefusal({"run", "ball_query", "--input", sweep, "--set", "radius=-1"}, "radius must be");
  expectRefusal({"run", "group_points", "--input", sweep, "--set", "channels=2"}, "at least 3");
  expectFpsRefusal({"--set", "index_type=int8"}, "int64 or int32");
  expectFpsRefusal({"--set", "samples"}, "NAME=VALUE");
  expectFpsRefusal({"--timeout", "0"}, "--timeout");
  expectFpsRefusal({"--columns", "2"}, "--columns");
  const auto files = scratch.writePair(40, 10, 3);
  expectRefusal(
      {"run", "ms_deform_attn", "--input", files[0], "--right", files[1], "--set", "disparities=41"},
      "disparities is 41");
}

TEST_F(BadInput, UnknownNames) {
  expectRefusal({"run", "fsp"}, "no op 'fsp'");
  expectRefusal({"frobnicate"}, "frobnicate");
  expectFpsRefusal({"--set", "radius=1"}, "no parameter 'radius'");
  expectFpsRefusal({"--variant", "fast"}, "no variant 'fast'");
  expectFpsRefusal({"--device", "tpu"}, "'tpu'");
  expectFpsRefusal({"--device", "cuda:99"}, "no device cuda:99", 3);
}

TEST_F(BadInput, AnInputOfTheWrongKind) {
  expectRefusal({"run", "ms_deform_attn", "--input", sweep}, "runs on a pair, but sweep.bin is a cloud");
  expectFpsRefusal({"--right", sweep}, "--right");
  expectFpsRefusal({"--input", scratch.writePair(40, 10, 3)[0]}, "nothing would run on left.png");
}

TEST_F(BadInput, AFolderThatHoldsSomethingIsLeftAlone) {
  const std::string before = readFile(sweep);
  for (const auto& out : {scratch.path(""), sweep}) {
    const Finished finished = kernelscope({"run", "fps", "--input", sweep, "--out", out});
    EXPECT_EQ(finished.code, 2);
    EXPECT_TRUE(mentions(finished.err, "already exists"));
  }
  EXPECT_EQ(readFile(sweep), before);
}

}  // namespace
}  // namespace ks::test
