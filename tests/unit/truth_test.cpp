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
class Truths : public testing::Test {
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
  std::string refusalOf(const std::string& truth) const {
    return inputErrorOf([&] { loadInput(writePair(), {.truth = truth}); });
  }

  Scratch scratch;
};

TEST_F(Truths, TheEncodingThatFitsThePairIsTakenWhateverTheName) {
  const std::string left = writePair();
  for (const double scale : {16, 32, 100, 128, 256})
    EXPECT_TRUE(
        isRight(loadInput(left, {.truth = png<std::uint16_t>("t.png", [&](double d) { return d * scale; })})))
        << scale;
  EXPECT_TRUE(isRight(loadInput(left, {.truth = npy("t.npy", std::negate())})));
  EXPECT_TRUE(isRight(loadInput(left, {.truth = colours("t.png", 16384, 256)})));
  EXPECT_TRUE(isRight(loadInput(left, {.truth = colours("t.png", 1000, 255)})));
}

TEST_F(Truths, OneThatDoesNotFitIsRefusedWithItsLikelyCause) {
  EXPECT_TRUE(mentions(refusalOf(png<std::uint16_t>("t.png", [](double d) { return d * 500; })),
                       "--truth-scale=500"));
  EXPECT_TRUE(mentions(refusalOf(png<std::uint8_t>("t.png", [](double d) { return 20 + (d - 6) * 29; })),
                       "8-bit preview"));
  EXPECT_TRUE(mentions(refusalOf(png<std::uint8_t>("t.png", [](double d) { return d * 255 / 14; })),
                       "8-bit preview"));
  const std::string depth = npy("t.npy", [](double d) { return 70 / d; });
  EXPECT_TRUE(mentions(refusalOf(depth), "it is a depth map"));
  const std::string calibration = scratch.write("mine.txt", "140 0 63.5 0 140 31.5 0 0 1\n0.5\n");
  EXPECT_TRUE(isRight(loadInput(writePair(), {.truth = depth, .calibration = calibration})));
  const InputOptions swapped{.right = scratch.path("left.png"), .truth = npy("t.npy", std::identity())};
  EXPECT_TRUE(mentions(inputErrorOf([&] { loadInput(scratch.path("right.png"), swapped); }), "swapped"));
}

TEST_F(Truths, NoErrorIsMeasuredAgainstOneThatDoesNotFit) {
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

TEST_F(Truths, TheTreesOfDataSets) {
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

// The camera of each has a focal length of 140, its centre at (63.5, 31.5), and a baseline of 0.125 m.
class Calibrations : public Truths {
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
    } catch (const MachineError& lack) {
      GTEST_SKIP() << lack.what();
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
