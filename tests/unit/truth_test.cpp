// Ground truths in the data sets' encodings and folders, checked against their pair; and calibrations.
#include <fmt/format.h>

#include <cmath>

#include "profiling/io/images/calibration.h"
#include "profiling/io/input.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

constexpr std::int64_t kWidth = 128;
constexpr std::int64_t kHeight = 64;

// The upper half of the pair has a disparity of 6, and the lower half one of 14.
class GroundTruths : public testing::Test {
 protected:
  static double disparityAt(std::int64_t pixel) { return pixel < kWidth * kHeight / 2 ? 6 : 14; }

  std::string place(const std::string& name) const {
    fs::create_directories(fs::path(scratch.path(name)).parent_path());
    return name;
  }
  std::string writePair(const std::string& left = "left.png", const std::string& right = "right.png") const {
    Random random(1);
    std::vector<std::uint8_t> texture((kWidth * kHeight) + 14);
    for (auto& value : texture) value = static_cast<std::uint8_t>(random.integer(0, 255));
    std::vector<std::uint8_t> shifted(kWidth * kHeight);
    for (std::int64_t pixel = 0; pixel < std::ssize(shifted); ++pixel)
      shifted[pixel] = texture[pixel + std::lround(disparityAt(pixel))];
    texture.resize(shifted.size());
    scratch.writePng(place(right), Array::of({kHeight, kWidth}, shifted));
    return scratch.writePng(place(left), Array::of({kHeight, kWidth}, texture));
  }
  template <class T>
  static std::vector<T> encoded(const std::function<double(double)>& encode) {
    std::vector<T> values(kWidth * kHeight);
    for (std::int64_t pixel = 0; pixel < std::ssize(values); ++pixel)
      values[pixel] = static_cast<T>(encode(disparityAt(pixel)) + (std::is_integral_v<T> ? 0.5 : 0));
    return values;
  }
  template <class T>
  std::string png(const std::string& name, const std::function<double(double)>& encode) const {
    return scratch.writePng(place(name), Array::of({kHeight, kWidth}, encoded<T>(encode)));
  }
  std::string npy(const std::string& name, const std::function<double(double)>& encode) const {
    return scratch.write(place(name), npyFile("'<f4'", "(64, 128)", bytesOf(encoded<float>(encode))));
  }
  /// Its rows go from the bottom up.
  std::string pfm(const std::string& name, const std::vector<float>& values) const {
    std::string bytes = fmt::format("Pf\n{} {}\n-1\n", kWidth, kHeight);
    for (auto row = values.end(); row != values.begin(); row -= kWidth)
      bytes += bytesOf<float>({row - kWidth, row});
    return scratch.write(place(name), bytes);
  }
  static std::int64_t knownPixels(const Input& input) {
    return std::ranges::count_if(input.arrays.at("truth").values<float>(),
                                 [](float d) { return !std::isnan(d); });
  }
  std::string colours(const std::string& name, double scale, int base) const {
    std::vector<std::uint8_t> samples;
    for (const int packed : encoded<int>([&](double disparity) { return disparity * scale; })) {
      for (const int digit : {packed / base / base, packed / base % base, packed % base})
        samples.push_back(static_cast<std::uint8_t>(digit));
    }
    return scratch.writePng(place(name), Array::of({kHeight, kWidth, 3}, samples));
  }
  static testing::AssertionResult isRight(const Input& input, double tolerance = 1e-4) {
    const Json truth = factsOf(input)["truth"];
    if (!truth.is_null() && truth["fits"] == true && std::abs(truth["min"].get<double>() - 6) < tolerance &&
        std::abs(truth["max"].get<double>() - 14) < tolerance)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << dump(factsOf(input));
  }
  std::string errorOf(const std::string& truth) const {
    return inputErrorOf([&] { loadInput(writePair(), {.truth = truth}); });
  }

  Scratch scratch;
};

TEST_F(GroundTruths, TheEncodingThatFitsThePairIsTakenWhateverTheName) {
  const std::string left = writePair();
  for (const double scale : {16, 32, 100, 128, 256})
    EXPECT_TRUE(
        isRight(loadInput(left, {.truth = png<std::uint16_t>("t.png", [&](double d) { return d * scale; })})))
        << scale;
  EXPECT_TRUE(isRight(loadInput(left, {.truth = npy("t.npy", std::negate())})));
  EXPECT_TRUE(isRight(loadInput(left, {.truth = colours("t.png", 16384, 256)})));
  EXPECT_TRUE(isRight(loadInput(left, {.truth = colours("t.png", 1000, 255)})));
}

TEST_F(GroundTruths, OneThatDoesNotFitIsRefusedWithItsLikelyCause) {
  EXPECT_TRUE(
      mentions(errorOf(png<std::uint16_t>("t.png", [](double d) { return d * 500; })), "--truth-scale=500"));
  EXPECT_TRUE(mentions(errorOf(png<std::uint8_t>("t.png", [](double d) { return 20 + (d - 6) * 29; })),
                       "8-bit preview"));
  EXPECT_TRUE(
      mentions(errorOf(png<std::uint8_t>("t.png", [](double d) { return d * 255 / 14; })), "8-bit preview"));
  const std::string depth = npy("t.npy", [](double d) { return 70 / d; });
  EXPECT_TRUE(mentions(errorOf(depth), "it is a depth map"));
  const std::string calibration = scratch.write("mine.txt", "140 0 63.5 0 140 31.5 0 0 1\n0.5\n");
  EXPECT_TRUE(isRight(loadInput(writePair(), {.truth = depth, .calibration = calibration})));
  const InputOptions swapped{.right = scratch.path("left.png"), .truth = npy("t.npy", std::identity())};
  EXPECT_TRUE(mentions(inputErrorOf([&] { loadInput(scratch.path("right.png"), swapped); }), "swapped"));
}

TEST_F(GroundTruths, NoErrorIsMeasuredAgainstOneThatDoesNotFit) {
  const std::string truth = npy("disp.npy", [](double d) { return 3 * d; });
  const Input found = loadInput(writePair(), {});
  EXPECT_TRUE(factsOf(found)["truth"].is_null());
  EXPECT_EQ(factsOf(found)["unused"]["files"].at(0), "disp.npy");
  EXPECT_TRUE(mentions(dump(factsOf(found)["notes"]), "--truth-scale=3"));
  const Input forced = loadInput(writePair(), {.truth = truth, .truthScale = 2});
  EXPECT_EQ(factsOf(forced)["truth"]["fits"], false);
  EXPECT_FALSE(forced.arrays.contains("truth"));
  EXPECT_TRUE(isRight(loadInput(writePair(), {.truthScale = 3})));
}

TEST_F(GroundTruths, TheTreesOfDataSets) {
  writePair("city/leftImg8bit/val/ulm/ulm_1_leftImg8bit.png",
            "city/rightImg8bit/val/ulm/ulm_1_rightImg8bit.png");
  png<std::uint16_t>("city/disparity/val/ulm/ulm_1_disparity.png", [](double d) { return (d * 256) + 1; });
  scratch.write(place("city/camera/val/ulm/ulm_1_camera.json"),
                R"({"extrinsic": {"baseline": 0.2}, "intrinsic": {"fx": 90, "u0": 60, "v0": 30}})");
  writePair("virtual/clone/frames/rgb/Camera_0/rgb_00001.png",
            "virtual/clone/frames/rgb/Camera_1/rgb_00001.png");
  for (const char* camera : {"0", "1"})
    png<std::uint16_t>(fmt::format("virtual/clone/frames/depth/Camera_{}/depth_00001.png", camera),
                       [](double d) { return 100 * 725 * 0.532725 / d; });
  scratch.write("virtual/clone/intrinsic.txt",
                "frame cameraID K[0,0] K[1,1] K[0,2] K[1,2]\n0 0 725 725 60 30\n");
  writePair("tartan/image_left/4_left.png", "tartan/image_right/4_right.png");
  npy("tartan/depth_left/4_left_depth.npy", [](double d) { return 80 / d; });
  writePair("sintel/final_left/cave/frame_1.png", "sintel/final_right/cave/frame_1.png");
  colours("sintel/disparities/cave/frame_1.png", 16384, 256);
  writePair("disparity_tests/7_left.png", "disparity_tests/7_right.png");
  for (const char* side : {"left", "right"})
    png<std::uint16_t>(fmt::format("disparity_tests/7_{}.disp.png", side), [](double d) { return 32 * d; });
  for (const char* root : {"city", "tartan", "sintel", "disparity_tests"})
    EXPECT_TRUE(isRight(loadInput(scratch.path(root), {}))) << root;
  EXPECT_TRUE(isRight(loadInput(scratch.path("virtual"), {}), 0.01));
  EXPECT_EQ(factsOf(loadInput(scratch.path("city"), {}))["calibration"]["baseline"], 0.2);
}

TEST_F(GroundTruths, TheTreesOfArchivesThatWereUnpackedApart) {
  for (const char* kind : {"", "_sequence"}) {
    const auto tree = [&](const char* part, const char* suffix) {
      return fmt::format("city{0}/{1}{2}_trainvaltest/{1}{2}/val/ulm/ulm_1_{1}", kind, part, suffix);
    };
    writePair(tree("leftImg8bit", kind) + ".png", tree("rightImg8bit", kind) + ".png");
    png<std::uint16_t>(tree("disparity", kind) + ".png", [](double d) { return (d * 256) + 1; });
    scratch.write(place(tree("camera", "") + ".json"),
                  R"({"extrinsic": {"baseline": 0.2}, "intrinsic": {"fx": 90, "u0": 60, "v0": 30}})");
    const Input input = loadInput(scratch.path(fmt::format("city{}", kind)), {});
    EXPECT_TRUE(isRight(input)) << kind;
    EXPECT_TRUE(input.arrays.contains("calibration")) << kind;
  }
  writePair("sampler/Monkaa/RGB_cleanpass/left/48.png", "sampler/Monkaa/RGB_cleanpass/right/48.png");
  pfm("sampler/Monkaa/disparity/48.pfm", encoded<float>(std::identity()));
  writePair("train/train-left-image/may/may_1.png", "train/train-right-image/may/may_1.png");
  png<std::uint16_t>("train/train-disparity-map/may/may_1.png", [](double d) { return d * 256; });
  writePair("test/test-left-image/left-image-full-size/may/may_1.png",
            "test/test-right-image/right-image-full-size/may/may_1.png");
  png<std::uint16_t>("test/test-disparity-map/disparity-map-full-size/may/may_1.png",
                     [](double d) { return d * 128; });
  for (const char* root : {"sampler", "train", "test"})
    EXPECT_TRUE(isRight(loadInput(scratch.path(root), {}))) << root;
}

TEST_F(GroundTruths, TheHolesOfAPfmAreUnknownWhateverMarksThem) {
  for (const float sign : {1.0F, -1.0F}) {
    for (const float marker : {0.0F, -1.0F, sign * -999, sign * 1e10F}) {
      // Two thirds are holes, as in a LiDAR's sparse ground truth.
      auto values = encoded<float>([&](double d) { return sign * d; });
      for (std::size_t pixel = 0; pixel < values.size(); ++pixel)
        values[pixel] = pixel % 3 == 0 ? values[pixel] : marker;
      const Input input = loadInput(writePair(), {.truth = pfm("t.pfm", values)});
      EXPECT_TRUE(isRight(input)) << marker;
      EXPECT_EQ(knownPixels(input), (kWidth * kHeight + 2) / 3) << marker;
    }
  }
}

// A board in front of a wall, with a smooth texture, so that disparities may have fractions.
class BoardScene : public GroundTruths {
 protected:
  static bool isOnBoard(double x) { return x >= 50 && x < 90; }

  std::string writeViews() const {
    constexpr std::int64_t kKnots = 2 * kWidth;
    Random random(2);
    std::vector<float> knots(2 * kHeight * kKnots);
    for (float& knot : knots) knot = random.uniform(0, 255);
    const auto texture = [&](double x, std::int64_t y, bool onBoard) {
      const double place = (x + 20) / 1.7;
      const auto knot = (((2 * y) + (onBoard ? 1 : 0)) * kKnots) + static_cast<std::int64_t>(place);
      return static_cast<std::uint8_t>(
          std::lerp<double>(knots[knot], knots[knot + 1], place - std::floor(place)));
    };
    std::vector<std::uint8_t> left;
    std::vector<std::uint8_t> right;
    for (std::int64_t pixel = 0; pixel < kWidth * kHeight; ++pixel) {
      const std::int64_t y = pixel / kWidth;
      const auto x = static_cast<double>(pixel % kWidth);
      left.push_back(texture(x, y, isOnBoard(x)));
      right.push_back(isOnBoard(x + board) ? texture(x + board, y, true) : texture(x + wall, y, false));
    }
    scratch.writePng("right.png", Array::of({kHeight, kWidth}, right));
    return scratch.writePng("left.png", Array::of({kHeight, kWidth}, left));
  }
  template <class T = float>
  std::vector<T> disparities(double scale = 1, bool ofRightView = false) const {
    std::vector<T> values(kWidth * kHeight);
    for (std::int64_t pixel = 0; pixel < std::ssize(values); ++pixel) {
      const double x = static_cast<double>(pixel % kWidth) + (ofRightView ? board : 0);
      values[pixel] = static_cast<T>(scale * (isOnBoard(x) ? board : wall));
    }
    return values;
  }
  Input open(const std::string& groundTruth) const { return loadInput(writeViews(), {.truth = groundTruth}); }
  std::string errorOn(const std::string& groundTruth) const {
    return inputErrorOf([&] { open(groundTruth); });
  }

  double wall = 4;
  double board = 12;
};

TEST_F(BoardScene, TheRightViewsGroundTruthIsToldByItsDepthEdges) {
  for (const double disparity : {9, 12, 36}) {
    board = disparity;
    EXPECT_TRUE(mentions(errorOn(pfm("t.pfm", disparities(1, true))), "the right view's ground truth"))
        << board;
    EXPECT_EQ(factsOf(open(pfm("turn_right.pfm", disparities())))["truth"]["fits"], true) << board;
  }
  pfm("disp.pfm", disparities(1, true));
  fs::remove(scratch.path("t.pfm"));
  EXPECT_FALSE(loadInput(scratch.path("left.png"), {}).arrays.contains("truth"));
}

TEST_F(BoardScene, WithoutDepthEdgesItsNameTellsTheRightViewsGroundTruth) {
  board = wall;
  for (const char* name : {"disp1.pfm", "7_right.disp.pfm", "disp_R.pfm", "disparity/right/6.pfm"})
    EXPECT_TRUE(mentions(errorOn(pfm(name, disparities())), "named like the right view's")) << name;
  for (const char* name : {"disp0.pfm", "disp12.pfm", "turn_right/disp.pfm"})
    EXPECT_EQ(factsOf(open(pfm(name, disparities())))["truth"]["fits"], true) << name;
}

TEST_F(BoardScene, AWrongScaleIsFoundWhereDisparitiesAreSmall) {
  for (const auto& [far, near] : {std::pair(0.5, 1.25), {1.0, 2.0}, {0.125, 2.5}}) {
    wall = far;
    board = near;
    EXPECT_EQ(factsOf(open(pfm("t.pfm", disparities())))["truth"]["fits"], true) << near;
    EXPECT_TRUE(mentions(errorOn(pfm("t.pfm", disparities(2))), "--truth-scale=2 ")) << near;
    EXPECT_TRUE(mentions(errorOn(pfm("t.pfm", disparities(0.5))), "--truth-scale=0.5 ")) << near;
    const auto stored =
        scratch.writePng("t.png", Array::of({kHeight, kWidth}, disparities<std::uint16_t>(128)));
    EXPECT_EQ(factsOf(open(stored))["truth"]["max"], near);
  }
  wall = 0.125;
  board = 0.25;
  EXPECT_TRUE(mentions(dump(factsOf(open(pfm("t.pfm", disparities())))["notes"]), "too small to check"));
}

// The camera of each has a focal length of 140, its centre at (63.5, 31.5), and a baseline of 0.125 m.
class Calibrations : public GroundTruths {
 protected:
  static std::string yaml(const char* key, const std::string& data) {
    return fmt::format("{}: !!opencv-matrix\n   rows: 3\n   dt: d\n   data: [ {} ]\n", key, data);
  }
  static std::string projection(double shift) {
    return fmt::format("140., 0., 63.5, {}, 0., 140.,\n       31.5, 0., 0., 0., 1., 0.", shift);
  }
  void expectCamera(const std::string& name, const std::string& text,
                    std::optional<double> baseline = {}) const {
    const Input input =
        loadInput(writePair(), {.calibration = scratch.write(name, text), .baseline = baseline});
    EXPECT_EQ(input.arrays.at("calibration"), (Calibration{140, 63.5, 31.5, 0, 0.125}.toArray()))
        << text << dump(factsOf(input)["calibration"]);
  }
  std::string errorOn(const std::string& text) const {
    return inputErrorOf([&] { loadInput(writePair(), {.calibration = scratch.write("bad.yml", text)}); });
  }
  void SetUp() override {
    try {
      readCalibration("<s><K>1 0 0 0 1 0 0 0 1</K></s>", false);
      readCalibration("K: [1, 0, 0, 0, 1, 0, 0, 0, 1]", false);
    } catch (const MachineError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  const std::string matrix = "140, 0, 63.5, 0, 140, 31.5, 0, 0, 1";
};

TEST_F(Calibrations, OfOpenCvRosAndPlainText) {
  for (const char* start : {"%YAML:1.0\n", "%YAML:1.0\n---\n", "%YAML 1.2\n---\n"})
    expectCamera("a.yml", start + yaml("P1", projection(0)) + yaml("P2", projection(-17.5)));
  expectCamera("a.yml", yaml("Q", "1, 0, 0, -63.5, 0, 1, 0, -31.5, 0, 0, 0, 140, 0, 0, 8, 0"));
  expectCamera("a.yml", yaml("M1", matrix) + yaml("T", "-0.125, 0, 0"));
  expectCamera("a.xml",
               "<?xml version=\"1.0\"?>\n<opencv_storage><P1 type_id=\"opencv-matrix\"><data>\n140. 0. 63.5 "
               "0. 0. 140. 31.5 0. 0. 0. 1. 0.</data></P1>"
               "<P2><data>140 0 63.5 -17.5 0 140 31.5 0 0 0 1 0</data></P2></opencv_storage>");
  expectCamera("K.txt", "140 0 63.5\n0 140 31.5\n0 0 1\n", 0.125);
  const auto ros = [](double shift) {
    return "image_width: 128\nprojection_matrix:\n  rows: 3\n  data: [" + projection(shift) + "]\n";
  };
  EXPECT_TRUE(mentions(errorOn(ros(0)), "the right camera's file"));
  expectCamera("right.yaml", ros(-17.5));
  expectCamera("left.yaml", ros(0));
}

TEST_F(Calibrations, MatlabsCameraMatrixIsTransposed) {
  expectCamera("K.txt", "140 0 0\n0 140 0\n63.5 31.5 1\n0.125\n");
  expectCamera("a.yml", yaml("M1", "140, 0, 0, 0, 140, 0, 63.5, 31.5, 1") + yaml("T", "-0.125, 0, 0"));
  EXPECT_TRUE(mentions(errorOn("140 0 63.5\n0 140 31.5\n5 5 1\n0.125\n"), "neither a camera matrix"));
}

TEST_F(Calibrations, AGzippedOneSaysToUnpackIt) {
  EXPECT_TRUE(mentions(errorOn("\x1F\x8B\x08"), "gunzip"));
  scratch.write("stereo.yml.gz", "\x1F\x8B\x08");
  EXPECT_TRUE(
      mentions(dump(factsOf(loadInput(writePair(), {}))["notes"]), "stereo.yml.gz: it is compressed"));
}

TEST_F(Calibrations, WhatTheFileLeavesOpenIsNotGuessed) {
  const std::string inMillimetres = yaml("P1", projection(0)) + yaml("P2", projection(-17500));
  EXPECT_TRUE(mentions(errorOn(inMillimetres), "--stereo-baseline=0.125 for millimetres"));
  expectCamera("a.yml", inMillimetres, 0.125);
  EXPECT_TRUE(mentions(errorOn(yaml("M1", matrix) + yaml("D1", "0.1, 0, 0, 0") + yaml("T", "1, 0, 0")),
                       "before rectification"));
  EXPECT_TRUE(mentions(errorOn(matrix), "no baseline"));
}

}  // namespace
}  // namespace ks::test
