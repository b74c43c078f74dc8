// Batches, captured tensors and exports, through the command line.
#include "profiling/io/images/image.h"
#include "profiling/io/input.h"
#include "profiling/model/run_folder.h"
#include "tests/support/captured.h"
#include "tests/support/german.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

class Files : public testing::Test {
 protected:
  ks::Run run(Argv words, const Argv& variables = {}) {
    folder = scratch.path("run " + std::to_string(++runs));
    words.insert(words.begin(), "run");
    words.insert(words.end(), {"--variant", "cpu", "--quick", "--out", folder});
    const Finished finished = kernelscope(words, variables);
    EXPECT_EQ(finished.code, 0) << finished.out << finished.err;
    ks::Run loaded = ks::Run::load(folder);
    for (const auto& row : loaded.cases)
      EXPECT_TRUE(isRight(row.judgement.verdict)) << row.op << ": " << row.judgement.reason;
    return loaded;
  }
  std::string errorOf(const std::string& op, const Arrays& tensors, const std::string& setting = "") const {
    Argv words{
        "run", op, "--input", scratch.write("bad.npz", npzFile(tensors)), "--out", scratch.path("never")};
    if (!setting.empty()) words.insert(words.end(), {"--set", setting});
    const Finished finished = kernelscope(words);
    EXPECT_EQ(finished.code, 2);
    return finished.err;
  }

  Scratch scratch;
  std::string folder;
  int runs = 0;
};

TEST_F(Files, SeveralCloudsAreOneBatchForEveryOp) {
  const auto result =
      run({"fps", "ball_query", "knn", "group_points", "group_points_backward", "three_interpolate",
           "three_interpolate_backward", "set_abstraction", "chamfer", "chamfer_backward", "voxelize",
           "--input", scratch.write("a.xyz", "0 0 0\nnan 0 0\n5 0 0\n"), "--input",
           scratch.writeSweep("b.bin", 40), "--set", "samples=3"});
  const Array picks = result.array(result.cases[1].outputs.at("indices"));
  ASSERT_EQ(picks.shape(), (Shape{2, 3}));
  EXPECT_TRUE(std::ranges::equal(picks.values<std::int64_t>().first(4), std::array{0, 1, -1, 0}));
  EXPECT_EQ(result.array(result.cases[1].view.at("file_rows")).values<std::int32_t>()[1], 2);
}

TEST_F(Files, CapturedAttentionRunsFromEitherFormat) {
  const auto first = run({"ms_deform_attn", "--input", scratch.write("a.npz", npzFile(capturedAttention()))});
  const auto second = run(
      {"ms_deform_attn", "--input", scratch.write("a.safetensors", safetensorsFile(capturedAttention()))});
  EXPECT_EQ(first.array(first.cases[1].outputs.at("output")).shape(), (Shape{1, 120, 8}));
  EXPECT_EQ(first.cases[1].outputs, second.cases[1].outputs);
}

TEST_F(Files, CapturedPointTensorsRunEachOpOnThemselves) {
  Random random(1);
  const Arrays tensors{{"points", Array::of<float>({3, 3}, {5, 0, 0, 1, 0, 0, 2, 0, 0})},
                       {"known", uniform({1, 3, 3}, random)},
                       {"queries", Array(DType::Float32, {1, 1, 3})},
                       {"features", uniform({1, 3, 1}, random)},
                       {"indices", Array::of<std::int32_t>({1, 1, 3}, {0, 1, 1})},
                       {"weights", uniform({1, 1, 3}, random)},
                       {"grad_grouped", uniform({1, 1, 3, 2}, random)},
                       {"grad_interpolated", uniform({1, 1, 2}, random)},
                       {"layer1", uniform({5, 2}, random)},
                       {"layer2", uniform({3, 2}, random)},
                       {"layer3", uniform({3, 4}, random)},
                       {"radius", Array::of<double>({1}, {2.5})}};
  const auto result = run({"ball_query", "knn", "group_points", "group_points_backward", "three_interpolate",
                           "three_interpolate_backward", "set_abstraction", "--input",
                           scratch.write("a.npz", npzFile(tensors))});
  EXPECT_EQ(result.array(result.cases[1].outputs.at("indices")),
            Array::of<std::int64_t>({1, 1, 3}, {1, 2, 1}));
  EXPECT_EQ(result.array(result.cases[3].outputs.at("indices")),
            Array::of<std::int64_t>({1, 1, 3}, {1, 2, 0}));
  EXPECT_EQ(result.array(result.cases[7].outputs.at("grad_features")).shape(), (Shape{1, 3, 2}));
}

TEST_F(Files, ACapturedParameterComesBeforeItsDefaultAndAfterASetting) {
  const std::string file =
      scratch.write("a.npz", npzFile({{"points", Array::of<float>({3, 3}, {5, 0, 0, 1, 0, 0, 2, 0, 0})},
                                      {"start", Array::of<std::int64_t>({1}, {2})}}));
  EXPECT_EQ(toString(run({"fps", "--input", file}).cases[1].params.at("start")), "2");
  EXPECT_EQ(toString(run({"fps", "--input", file, "--set", "start=0"}).cases[1].params.at("start")), "0");
}

TEST_F(Files, CapturedTensorsThatDoNotFitAreNamed) {
  const auto with = [](const std::string& name, const Array& array) {
    Arrays tensors = capturedAttention();
    tensors[name] = array;
    if (!array) tensors.erase(name);
    return tensors;
  };
  EXPECT_TRUE(mentions(errorOf("ms_deform_attn", with("weights", {})),
                       "needs arrays named value, shapes, locations, weights"));
  EXPECT_TRUE(mentions(errorOf("ms_deform_attn", with("weights", Array(DType::Float32, {1, 119, 2, 2, 3}))),
                       "Q is 120 in 'locations'"));
  EXPECT_TRUE(
      mentions(errorOf("ms_deform_attn", with("shapes", Array::of<std::int64_t>({2, 2}, {8, 12, 4, 7}))),
               "the 120 pixels"));
  EXPECT_TRUE(mentions(errorOf("ms_deform_attn", capturedAttention(), "disparities=9"), "does not apply"));
}

void expectExportInTheFilesOwnTerms(const Scratch& scratch, const std::string& folder,
                                    const Argv& variables) {
  const Finished finished = kernelscope({"export", folder, "--out", scratch.path("выборка.ply")}, variables);
  ASSERT_EQ(finished.code, 0) << finished.err;
  const Input exported = loadInput(scratch.path("выборка.ply"), {});
  EXPECT_EQ(factsOf(exported)["min"].get<Vector3>(), (Vector3{5400000.125, 0, 0}));
  EXPECT_EQ(factsOf(exported)["max"].get<Vector3>(), (Vector3{5400009.375, 0, 0}));
  EXPECT_EQ(exported.arrays.at("colours"), Array::of<std::uint8_t>({2, 3}, {10, 20, 30, 70, 80, 90}));
  EXPECT_TRUE(readFile(scratch.path("выборка.ply")).ends_with(bytesOf<std::int32_t>({3})));
}

constexpr const char* kSurvey =
    "5400000.125 0 0 10 20 30\nnan 0 0 0 0 0\n5400001.25 0 0 40 50 60\n5400009.375 0 0 70 80 90\n";

TEST_F(Files, SamplesAreExportedInTheFilesCoordinatesWithColourAndRows) {
  run({"fps", "--input", scratch.write("a.xyz", kSurvey), "--set", "samples=2"});
  expectExportInTheFilesOwnTerms(scratch, folder, {});
  EXPECT_TRUE(
      mentions(kernelscope({"export", folder, "--out", scratch.path("a.pfm")}).err, "has no disparity"));
  EXPECT_EQ(kernelscope({"export", folder, "--out", scratch.path("gone/a.ply")}).code, 2);
}

TEST_F(Files, APictureLeavesOutAShortFirstCloudsPadding) {
  const ks::Run made = run({"fps", "knn", "three_interpolate", "group_points_backward", "--input",
                            scratch.writeSweep("a.bin", 40), "--input", scratch.writeSweep("b.bin", 400),
                            "--set", "samples=64"});
  ASSERT_EQ(made.cases.size(), 8U);
  for (const Case& row : made.cases) {
    EXPECT_EQ(made.array(row.view.at("cloud")).dim(0), 40) << row.op;
    if (row.op == "fps") continue;
    EXPECT_EQ(made.array(row.view.at("centres")).dim(0), 40) << row.op;
  }
}

TEST_F(Files, NumbersAreTheSameInGerman) {
  if (!makeGermanLocale(scratch)) GTEST_SKIP() << "localedef cannot make de_DE";
  const Argv german{"LC_ALL=de_DE.UTF-8", "LOCPATH=" + scratch.path("")};
  const auto cloud = scratch.write("a.xyz", kSurvey);
  EXPECT_EQ(kernelscope({"inspect", cloud, "--json"}, german).out,
            kernelscope({"inspect", cloud, "--json"}).out);
  EXPECT_EQ(
      realParam(
          run({"fps", "ball_query", "--input", cloud, "--set", "samples=2", "--set", "radius=1.5"}, german)
              .cases[2]
              .params,
          "radius"),
      1.5);
  expectExportInTheFilesOwnTerms(scratch, folder, german);
}

TEST_F(Files, TheDisparityIsExportedAsPfm) {
  run({"ms_deform_attn", "--input", scratch.writePair(120, 30, 4)[0], "--set", "levels=1"});
  ASSERT_EQ(kernelscope({"export", folder, "--out", scratch.path("out.pfm"), "--case", "1"}).code, 0);
  const Image disparity = readImage(readFile(scratch.path("out.pfm")));
  ASSERT_EQ(disparity.shape(), (Shape{30, 120, 1}));
  EXPECT_NEAR(disparity.data<float>()[15 * 120 + 60], 4, 0.05);
}

TEST_F(Files, CorrelationsBestMatchesAreExportedAsPfm) {
  run({"correlation", "--input", scratch.writePair(120, 30, 4)[0]});
  ASSERT_EQ(kernelscope({"export", folder, "--out", scratch.path("out.pfm")}).code, 0);
  const Image disparity = readImage(readFile(scratch.path("out.pfm")));
  ASSERT_EQ(disparity.shape(), (Shape{30, 120, 1}));
  EXPECT_EQ(disparity.data<float>()[15 * 120 + 60], 4);
}

TEST_F(Files, ADenseOpsTensorsAreNotTakenForACloud) {
  const auto file = scratch.write(
      "layer.safetensors",
      safetensorsFile({{"x", Array(DType::Float32, {1, 50, 8})}, {"bias", Array(DType::Float32, {8})}}));
  const Json facts = kernelscope({"inspect", file, "--json"}).json();
  EXPECT_EQ(facts.at("tensors").size(), 2U);
  EXPECT_FALSE(facts.contains("points"));
}

TEST_F(Files, ProtonsCallTreeSaysHowToGetATrace) {
  const Finished finished = kernelscope({"trace", scratch.write("proton.hatchet", R"([{"children": []}])")});
  EXPECT_EQ(finished.code, 2);
  EXPECT_TRUE(mentions(finished.err, R"(data="trace")"));
}

}  // namespace
}  // namespace ks::test
