// What goes with a left image, and how it is found.
#include <cmath>

#include "profiling/io/input.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

class Companions : public testing::Test {
 protected:
  std::string write(const std::string& name, const std::string& bytes) const {
    fs::create_directories(fs::path(scratch.path(name)).parent_path());
    return scratch.write(name, bytes);
  }
  void images(const std::vector<std::string>& names) const {
    for (const auto& name : names) write(name, "P2 2 1 255 8 8\n");
  }
  /// The files that opening `name` reads, in order.
  std::vector<std::string> opened(const std::string& name) const {
    std::vector<std::string> names;
    const Json files = factsOf(loadInput(scratch.path(name), {}))["files"];
    for (const auto& file : files)
      names.push_back(fs::relative(file["path"].get<std::string>(), scratch.path("")));
    return names;
  }

  Scratch scratch;
};

TEST_F(Companions, AreFoundByTheNamesOfEachDataSet) {
  for (const auto& names : std::vector<std::vector<std::string>>{
           {"a/im0.png", "a/im1.png", "a/disp0GT.pfm"},
           {"b/view1.png", "b/view5.png", "b/disp1.png"},
           {"c/aloeL.jpg", "c/aloeR.jpg", "c/aloeGT.png"},
           {"d/image_2/000007_10.png", "d/image_3/000007_10.png", "d/disp_occ_0/000007_10.png"},
           {"e/frames_cleanpass/A/left/06.png", "e/frames_cleanpass/A/right/06.png",
            "e/disparity/A/left/06.pfm"},
           {"f/ü 1_l.pgm", "f/ü 1_r.pgm"}}) {
    images(names);
    EXPECT_EQ(opened(names[0]), names);
    EXPECT_EQ(opened(names[1]), names);
  }
  EXPECT_EQ(opened("a").size(), 3U);
  EXPECT_EQ(opened("d").size(), 3U);
}

TEST_F(Companions, AnotherPairsOrViewsGroundTruthIsNotTaken) {
  images({"1_left.png", "1_right.png", "2_left.png", "2_right.png", "2_disp.png", "11_disp.png", "m/im0.png",
          "m/im1.png", "m/disp1.pfm"});
  EXPECT_EQ(opened("1_left.png").size(), 2U);
  EXPECT_EQ(opened("2_left.png").back(), "2_disp.png");
  EXPECT_EQ(opened("m").size(), 2U);
}

TEST_F(Companions, AFoundFileThatDoesNotFitIsOnlyNoted) {
  images({"left.png", "right.png"});
  const auto truth = write("disp.png", "P2 1 1 255 8\n");
  EXPECT_TRUE(mentions(dump(factsOf(loadInput(scratch.path("left.png"), {}))["notes"]),
                       "not used as the ground truth"));
  EXPECT_TRUE(mentions(inputErrorOf([&] { loadInput(scratch.path("left.png"), {"", truth, {}, {}}); }),
                       "it is 1 × 1"));
}

TEST_F(Companions, CalibrationsOfBothKinds) {
  images({"im0.png", "im1.png", "k/image_2/3_10.png", "k/image_3/3_10.png"});
  write("calib.txt", "cam0=[1000 0 300; 0 1000 250; 0 0 1]\r\ndoffs=32\r\nbaseline=250\r\nwidth=4\r\n");
  EXPECT_EQ(dump(factsOf(loadInput(scratch.path("im0.png"), {}))["calibration"]),
            R"({"format":"Middlebury","focal":500.0,"cx":150.0,"cy":125.0,"doffs":16.0,"baseline":0.25})");
  write("k/calib_cam_to_cam/3.txt",
        "calib_time: 09-Jan 13:57\nP_rect_02: 7.2e2 0 600 40 0 720 170 0 0 0 1 0\nP_rect_03: 720 0 600 -320 "
        "0 720 170 0 0 0 1 0\n");
  EXPECT_EQ(factsOf(loadInput(scratch.path("k"), {}))["calibration"]["baseline"], 0.5);
  const auto bad = write("bad.txt", "P2: 1 2 3\n");
  EXPECT_TRUE(mentions(inputErrorOf([&] { loadInput(scratch.path("im0.png"), {"", "", {}, {}, bad}); }),
                       "bad.txt: 'P2' has 3 numbers, not 12"));
}

TEST_F(Companions, AGroundTruthMayBeAnArray) {
  images({"left.png", "right.png"});
  write("disp.npz", npzFile({{"disparity", Array::of<double>({1, 1, 2}, {0, 1.5})},
                             {"mask", Array(DType::UInt8, {1, 2})}}));
  const Array truth = loadInput(scratch.path("left.png"), {}).arrays.at("truth");
  EXPECT_TRUE(std::isnan(truth.data<float>()[0]));
  EXPECT_EQ(truth.data<float>()[1], 1.5);
}

TEST_F(Companions, OneImageIsSplitOnlyIfItsHalvesLookAlikeOrThatIsAsked) {
  const Input sample = sampleInput(kPair);
  const Array& left = sample.arrays.at("left");
  Array both(DType::UInt8, {left.dim(0), 2 * left.dim(1), 3});
  const auto row = 3 * left.dim(1);
  for (std::int64_t i = 0; i < 2 * left.dim(0); ++i) {
    std::ranges::copy(sample.arrays.at(i % 2 == 0 ? "left" : "right").bytes().subspan(i / 2 * row, row),
                      both.bytes().begin() + i * row);
  }
  const Input split = loadInput(scratch.writePng("both.png", both), {});
  EXPECT_EQ(split.arrays.at("left"), left);
  EXPECT_EQ(split.arrays.at("right"), sample.arrays.at("right"));

  const auto lone = scratch.writePng("one.png", left);
  EXPECT_TRUE(mentions(inputErrorOf([&] { loadInput(lone, {}); }), "--side-by-side"));
  EXPECT_EQ(factsOf(loadInput(lone, {"", "", {}, {}, "", true}))["width"], left.dim(1) / 2);
}

}  // namespace
}  // namespace ks::test
