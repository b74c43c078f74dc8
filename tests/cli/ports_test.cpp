// Tensors as models have them: under other names, channels first, packed, or with only some of the ports.
#include <numeric>

#include "kernels/core/random.h"
#include "profiling/base/files.h"
#include "profiling/io/tensors/tensor.h"
#include "tests/support/program.h"

namespace ks::test {
namespace {

class Ports : public testing::Test {
 protected:
  Array noise(const Shape& shape) {
    Array array(DType::Float32, shape);
    std::generate_n(array.data<float>(), array.size(), [&] { return random.uniform(-1, 1); });
    return array;
  }
  static Array number(double value) { return Array::of<double>({}, {value}); }
  static Array counts(const std::vector<std::int32_t>& values) {
    return Array::of({std::ssize(values)}, values);
  }
  /// Each element is its own position: 0, 1, 2 and so on.
  static Array ramp(const Shape& shape) {
    Array array(DType::Float32, shape);
    std::iota(array.data<float>(), array.data<float>() + array.size(), 0.0F);
    return array;
  }
  std::string npzOf(const Arrays& tensors) const {
    std::vector<std::pair<std::string, std::string>> members;
    for (const auto& [name, array] : tensors) {
      std::string shape;
      for (const std::int64_t length : array.shape()) shape += std::to_string(length) + ",";
      members.emplace_back(
          name, npyFile("'" + std::string(info(array.dtype()).descr) + "'", "(" + shape + ")",
                        {reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size()}));
    }
    for (const auto& [name, text] : texts)
      members.emplace_back(name, npyFile("'<U" + std::to_string(text.size()) + "'", "()",
                                         bytesOf<char32_t>({text.begin(), text.end()})));
    return npzFile(members, false);
  }
  Finished run(const std::string& op, const Arrays& tensors, Argv words = {}) {
    folder = scratch.path("run" + std::to_string(++runs));
    words.insert(words.begin(), {"run", op, "--input", scratch.write("a.npz", npzOf(tensors)), "--variant",
                                 "cpu", "--device", "cpu", "--quick", "--keep", "full", "--out", folder});
    return kernelscope(words);
  }
  /// The row of the variant `cpu`, with its input's notes.
  Json result(const std::string& op, const Arrays& tensors, Argv words = {}) {
    words.emplace_back("--json");
    const Finished finished = run(op, tensors, words);
    if (finished.code != 0) throw std::runtime_error(finished.out + finished.err);
    Json row = caseOf(finished.json(), "cpu");
    row["notes"] = dump(finished.json()["inputs"][0]["port_notes"]);
    return row;
  }
  std::string errorOf(const std::string& op, const Arrays& tensors, const Argv& words = {}) {
    const Finished finished = run(op, tensors, words);
    return finished.code == 2 ? finished.err : "it was not refused";
  }
  Array output(const Json& row, const char* port) const {
    return parseNpy(readFile(fs::path(folder) / row["outputs"][port].get<std::string>())).toArray();
  }

  Scratch scratch;
  Random random{1};
  std::map<std::string, std::string> texts;  ///< strings that are saved beside the tensors
  std::string folder;
  int runs = 0;
  const Array xyz = noise({2, 200, 3});
};

TEST_F(Ports, TheNamesOfOtherLibrariesAreUnderstood) {
  const Json row = result("ball_query", {{"xyz", xyz},
                                         {"new_xyz", noise({2, 20, 3})},
                                         {"radius", number(0.3)},
                                         {"nsample", number(5)},
                                         {"frame", number(7)}});
  EXPECT_EQ(output(row, "indices").shape(), (Shape{2, 20, 5}));
  EXPECT_EQ(row["params"]["radius"], 0.3);
  EXPECT_TRUE(mentions(row["notes"], "'queries' is the array 'new_xyz'"));
  EXPECT_TRUE(mentions(row["notes"], "not used: frame"));
}

TEST_F(Ports, EachOpsSpecSaysWhatOtherNamesMean) {
  const Json balls = result(
      "ball_query", {{"support_xyz", xyz}, {"query_xyz", noise({2, 20, 3})}, {"sample_num", number(6)}});
  EXPECT_EQ(output(balls, "indices").shape(), (Shape{2, 20, 6}));
  // K is the number of neighbours for knn, and of samples for fps.
  for (const char* name : {"K", "num_points"})
    EXPECT_EQ(result("fps", {{"points", xyz}, {name, number(9)}})["params"]["samples"], 9) << name;
  EXPECT_EQ(result("knn", {{"points", xyz}, {"K", number(9)}})["params"]["neighbours"], 9);
  const Json volume = result("correlation", {{"left_feature", noise({1, 4, 5, 12})},
                                             {"right_feature", noise({1, 4, 5, 12})},
                                             {"maxdisp", number(3)}});
  EXPECT_EQ(output(volume, "volume").shape(), (Shape{1, 1, 3, 5, 12}));
}

TEST_F(Ports, AnArrayThatCouldBeAPortOrAParameterIsNeverPassedOver) {
  const Arrays tensors{{"points", xyz}, {"probes", noise({2, 20, 3})}, {"normals", xyz}};
  EXPECT_TRUE(
      mentions(errorOf("knn", tensors),
               "Give --port=queries=probes for the array 'probes' [2, 20, 3]; or --port=queries=none"));
  EXPECT_EQ(output(result("knn", tensors, {"--port=queries=probes"}), "indices").dim(1), 20);
  EXPECT_EQ(output(result("knn", tensors, {"--port", "queries=none", "--port", "neighbours=none"}), "indices")
                .dim(1),
            50);
  EXPECT_TRUE(mentions(errorOf("knn", tensors, {"--port=queries=probe"}), "no array 'probe'"));
  EXPECT_TRUE(mentions(errorOf("ball_query", {{"points", xyz}, {"ball_radius", number(0.3)}}),
                       "--port=radius=ball_radius"));
  EXPECT_TRUE(mentions(errorOf("fps", {{"before", xyz}, {"after", xyz}}), "--port=points=after"));
  EXPECT_TRUE(mentions(errorOf("set_abstraction", {{"points", xyz}, {"layer2", noise({5, 4})}}),
                       "of no use without layer1, layer3"));
}

TEST_F(Ports, NumbersBesideACloudAreItsParametersUnlessOthersAreSet) {
  const Arrays tensors{{"coord", noise({300, 4})}, {"samples", number(10)}};
  EXPECT_EQ(result("fps", tensors)["params"]["samples"], 10);
  EXPECT_EQ(result("fps", tensors, {"--set", "samples=12"})["params"]["samples"], 12);
}

TEST_F(Ports, TheFeaturesBesideACloudAreTheOnesThatAreUsed) {
  // Each point's features are its own coordinates, and then its y again.
  std::vector<float> features;
  for (std::int64_t point = 0; point < 400; ++point) {
    for (const int axis : {0, 1, 2, 1}) features.push_back(xyz.data<float>()[(3 * point) + axis]);
  }
  const Arrays tensors{{"coord", xyz.reshaped({400, 3})},
                       {"feat", Array::of({400, 4}, features)},
                       {"offset", Array::of<std::int64_t>({2}, {150, 400})}};
  EXPECT_EQ(result("set_abstraction", tensors)["params"]["channels"], 4);
  const Array blended = output(result("three_interpolate", tensors), "interpolated");
  // The first point of the second cloud is one of its known points, and so gets its own features back.
  for (int channel = 0; channel < 4; ++channel)
    EXPECT_NEAR(blended.data<float>()[(250 * 4) + channel], features[(150 * 4) + channel], 1e-4);
  EXPECT_TRUE(mentions(errorOf("set_abstraction", tensors, {"--set", "channels=8"}), "have 4"));
}

TEST_F(Ports, ChannelsFirstTensorsAreTransposed) {
  std::vector<float> features(2L * 40);
  std::iota(features.begin(), features.end(), 0.0F);
  Arrays tensors{{"features", Array::of({1, 2, 40}, features)},
                 {"idx", Array::of<std::int32_t>({1, 1, 2}, {7, 39})}};
  EXPECT_EQ(output(result("group_points", tensors), "grouped"),
            Array::of<float>({1, 1, 2, 2}, {7, 47, 39, 79}));
  EXPECT_EQ(output(result("knn", {{"points", noise({2, 3, 90})}, {"queries", noise({2, 3, 11})}}), "indices")
                .dim(1),
            11);
  tensors["idx"] = Array::of<std::int32_t>({1, 1, 2}, {70, 90});
  EXPECT_TRUE(mentions(errorOf("group_points", tensors), "'indices' reach 90"));
}

TEST_F(Ports, APackedBatchIsPadded) {
  const Json row = result("knn", {{"xyz", xyz.reshaped({400, 3})},
                                  {"offset", Array::of<std::int32_t>({2}, {100, 400})},
                                  {"new_xyz", noise({30, 3})},
                                  {"new_offset", Array::of<std::int32_t>({2}, {10, 30})},
                                  {"k", number(4)}});
  const Array indices = output(row, "indices");
  EXPECT_EQ(indices.shape(), (Shape{2, 20, 4}));
  EXPECT_LT(std::ranges::max(indices.values<std::int64_t>().first(80)), 100);
}

TEST_F(Ports, FeaturesThatFitBothLayoutsFollowTheCloudOrAreAskedAbout) {
  Arrays tensors{{"features", ramp({1, 32, 20})}, {"idx", Array::of<std::int32_t>({1, 1, 1}, {7})}};
  const auto grouped = [&](const Argv& words = {}) {
    return output(result("group_points", tensors, words), "grouped");
  };
  EXPECT_TRUE(mentions(errorOf("group_points", tensors), "--layout=channels-first"));
  EXPECT_EQ(grouped({"--layout=channels-last"}).data<float>()[1], (7 * 20) + 1);
  tensors["xyz"] = noise({1, 20, 3});
  EXPECT_EQ(grouped().data<float>()[1], 20 + 7);
  tensors["xyz"] = noise({1, 3, 32});
  EXPECT_EQ(grouped().data<float>()[1], (7 * 20) + 1);
  tensors.erase("xyz");
  tensors["idx"] = Array::of<std::int32_t>({1, 1, 1}, {19});
  EXPECT_EQ(grouped().data<float>()[1], 20 + 19);
}

TEST_F(Ports, SquareFeaturesAreAskedAbout) {
  Arrays tensors{{"xyz", noise({1, 20, 3})}, {"features", ramp({1, 20, 20})}};
  EXPECT_TRUE(mentions(errorOf("set_abstraction", tensors), "--layout=channels-first"));
  tensors["idx"] = Array::of<std::int32_t>({1, 1, 1}, {19});
  EXPECT_TRUE(mentions(errorOf("group_points", tensors), "--layout=channels-first"));
  EXPECT_EQ(output(result("group_points", tensors, {"--layout=channels-first"}), "grouped").data<float>()[1],
            20 + 19);
}

TEST_F(Ports, StackedGroupingIsDividedWhicheverWayItsIndicesCount) {
  Arrays stacked{{"features", ramp({7, 1})},
                 {"features_batch_cnt", counts({3, 4})},
                 {"idx", Array::of<std::int32_t>({3, 2}, {0, 2, 1, 1, 0, 3})},
                 {"idx_batch_cnt", counts({2, 1})}};
  const auto expected = Array::of<float>({2, 2, 2, 1}, {0, 2, 1, 1, 3, 6, 0, 0});
  const Json row = result("group_points", stacked);
  EXPECT_EQ(output(row, "grouped"), expected);
  EXPECT_FALSE(mentions(row["notes"], "not used"));
  EXPECT_EQ(output(result("group_points", {{"features", ramp({7, 1})},
                                           {"offset", counts({3, 7})},
                                           {"idx", Array::of<std::int32_t>({3, 2}, {0, 2, 1, 1, 3, 6})},
                                           {"new_offset", counts({2, 3})}}),
                   "grouped"),
            expected);
  // OpenPCDet's gradient is [S,C,K], and its N counts the points of the whole batch.
  stacked.insert({{"grad_out", ramp({3, 1, 2})}, {"N", counts({7})}});
  EXPECT_EQ(output(result("group_points_backward", stacked), "grad_features"),
            Array::of<float>({2, 4, 1}, {0, 5, 1, 0, 4, 0, 0, 5}));
  stacked["features_batch_cnt"] = counts({3, 5});
  EXPECT_TRUE(mentions(errorOf("group_points", stacked), "does not divide the 7 rows"));
  stacked.erase("features_batch_cnt");
  EXPECT_TRUE(mentions(errorOf("group_points", stacked), "--batch-index=none"));
}

TEST_F(Ports, StackedInterpolationIsDivided) {
  const Json row = result("three_interpolate", {{"known", noise({30, 3})},
                                                {"known_batch_cnt", counts({10, 20})},
                                                {"unknown", noise({30, 3})},
                                                {"unknown_batch_cnt", counts({25, 5})},
                                                {"features", noise({30, 2})}});
  const Array indices = output(row, "indices");
  ASSERT_EQ(indices.shape(), (Shape{2, 25, 3}));
  EXPECT_LT(std::ranges::max(indices.values<std::int64_t>().first(75)), 10);
}

TEST_F(Ports, AStringSetsAChoice) {
  const Arrays tensors{{"xyz", xyz}, {"new_xyz", noise({2, 20, 3})}};
  texts = {{"padding", "minus_one"}, {"index_type", "torch.int32"}, {"scene", "hall"}};
  for (const Arrays& arrays : {tensors, Arrays{{"xyz", xyz}}}) {
    const Json row = result("ball_query", arrays);
    EXPECT_EQ(row["params"]["padding"], "minus_one");
    EXPECT_EQ(row["params"]["index_type"], "int32");
    EXPECT_TRUE(mentions(row["notes"], "not used: scene"));
  }
  texts = {{"padding", "zeros"}};
  EXPECT_TRUE(mentions(errorOf("ball_query", tensors), "padding must be first or minus_one"));
  texts = {{"fill", "minus_one"}};
  EXPECT_TRUE(mentions(errorOf("ball_query", tensors), "--port=padding=fill"));
  EXPECT_EQ(result("ball_query", tensors, {"--port=padding=fill"})["params"]["padding"], "minus_one");
}

TEST_F(Ports, AListOfValuesIsAskedAboutUnlessTheyAreEqual) {
  for (const char* name : {"radius", "radii"}) {
    const Arrays tensors{{"xyz", xyz}, {name, Array::of<double>({2}, {0.1, 0.2})}};
    EXPECT_TRUE(mentions(errorOf("ball_query", tensors), "--sweep radius=0.1,0.2"));
    EXPECT_EQ(result("ball_query", tensors, {"--set", "radius=0.2"})["params"]["radius"], 0.2);
  }
  EXPECT_EQ(result("fps", {{"xyz", xyz}, {"npoint", counts({9, 9})}})["params"]["samples"], 9);
}

TEST_F(Ports, NewOffsetGivesTheNumberOfSamples) {
  const Json row = result(
      "fps",
      {{"xyz", xyz.reshaped({400, 3})}, {"offset", counts({100, 400})}, {"new_offset", counts({10, 40})}});
  EXPECT_EQ(row["params"]["samples"], 30);
  EXPECT_TRUE(mentions(row["notes"], "asks for 10 to 30 points"));
}

TEST_F(Ports, ABackwardPassTakesItsNumberOfPointsFromNOrM) {
  const Array indices = Array::of<std::int32_t>({1, 1, 3}, {0, 1, 2});
  EXPECT_EQ(output(result("group_points_backward",
                          {{"grad_out", noise({1, 5, 1, 3})}, {"idx", indices}, {"N", number(50)}}),
                   "grad_features")
                .shape(),
            (Shape{1, 50, 5}));
  EXPECT_EQ(output(result("three_interpolate_backward", {{"grad_out", noise({1, 5, 1})},
                                                         {"idx", indices},
                                                         {"weight", noise({1, 1, 3})},
                                                         {"m", counts({40})}}),
                   "grad_features")
                .shape(),
            (Shape{1, 40, 5}));
}

TEST_F(Ports, AnInputWhoseAnswerIsDegenerateSaysSo) {
  const Arrays farAway{
      {"points", xyz}, {"queries", Array::of<float>({2, 1, 3}, {9, 9, 9, 8, 8, 8})}, {"radius", number(0.1)}};
  EXPECT_TRUE(mentions(run("ball_query", farAway).out,
                       "This input tests nothing: every element of the reference's 'indices' is"));
  EXPECT_TRUE(
      mentions(result("ball_query", {{"points", xyz}}, {"--set", "radius=100"})["degenerate"], "every row"));
  EXPECT_EQ(result("ball_query", {{"points", xyz}})["degenerate"], "");
}

}  // namespace
}  // namespace ks::test
