#include <cmath>
#include <limits>

#include "profiling/base/files.h"
#include "profiling/supervisor/open_target.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

Input load(const std::string& left, const std::string& right, const std::string& truth = "",
           std::optional<double> scale = {}) {
  return loadInput(left, {right, truth, scale, {}});
}

TEST(Pair, GreyAlphaAndDeepImagesBecomeBytesOfColour) {
  const Scratch scratch;
  const auto grey = scratch.writePng("grey.png", Array::of<std::uint8_t>({1, 2}, {10, 200}));
  const auto alpha =
      scratch.writePng("alpha.png", Array::of<std::uint8_t>({1, 2, 4}, {1, 2, 3, 9, 4, 5, 6, 255}));
  const auto twelveBits = scratch.writePng("deep.png", Array::of<std::uint16_t>({1, 2}, {160, 3200}));
  const auto expected = Array::of<std::uint8_t>({1, 2, 3}, {10, 10, 10, 200, 200, 200});
  EXPECT_EQ(load(grey, alpha).arrays.at("left"), expected);
  EXPECT_EQ(load(grey, alpha).arrays.at("right"), Array::of<std::uint8_t>({1, 2, 3}, {1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(load(twelveBits, twelveBits).arrays.at("left"), expected);
}

TEST(Pair, TheScaleOfAnEightBitGroundTruthIsFoundOrGiven) {
  const Scratch scratch;
  const auto files = scratch.writePair(80, 20, 6);
  EXPECT_EQ(factsOf(load(files[0], files[1], files[2]))["truth"]["mean"], 6.0);
  EXPECT_EQ(factsOf(load(files[0], files[1], files[2], 2))["truth"]["mean"], 12.0);
}

TEST(Pair, SixteenBitAndPfmGroundTruths) {
  const Scratch scratch;
  const auto image = scratch.writePng("image.png", Array(DType::UInt8, {2, 1}));
  const Json kitti = factsOf(
      load(image, image, scratch.writePng("t.png", Array::of<std::uint16_t>({2, 1}, {0, 640}))))["truth"];
  EXPECT_EQ(kitti["valid_pixels"], 1);
  EXPECT_EQ(kitti["max"], 2.5);

  const auto pfm = scratch.write(
      "t.pfm", "Pf\n1 2\n-0.0039\n" + bytesOf<float>({7, std::numeric_limits<float>::infinity()}));
  const Array truth = load(image, image, pfm).arrays.at("truth");
  EXPECT_TRUE(std::isnan(truth.data<float>()[0]));
  EXPECT_EQ(truth.data<float>()[1], 7);
}

TEST(Pair, NamesTheFileAtFault) {
  const Scratch scratch;
  const auto files = scratch.writePair(80, 20, 6);
  const auto small = scratch.writePng("small.png", Array(DType::UInt8, {2, 3}));
  const auto cut = scratch.write("cut.png", readFile(files[1]).substr(0, 900));
  const auto pfm = scratch.write("cut.pfm", "Pf\n80 20\n-1\nabcd");
  EXPECT_TRUE(mentions(inputErrorOf([&] { load(files[0], small); }),
                       "small.png: it is 3 × 2, but the left image is 80 × 20"));
  EXPECT_TRUE(mentions(inputErrorOf([&] { load(files[0], files[1], small); }), "small.png: it is 3 × 2"));
  EXPECT_TRUE(mentions(inputErrorOf([&] { load(files[0], cut); }), "cut.png: it is cut short"));
  EXPECT_TRUE(mentions(inputErrorOf([&] { load(files[0], files[1], pfm); }), "cut.pfm: it is cut short"));
  EXPECT_TRUE(mentions(inputErrorOf([&] { load(files[0], files[1], files[1]); }), "colour image"));
  EXPECT_TRUE(mentions(inputErrorOf([&] { load(small, ""); }), "--right"));
}

TEST(OpenTarget, ImagesInAnyOrderMakeOnePair) {
  const auto items = classifyPaths({"im6.png", "sweep.bin", "disp2.png", "im2.png"}, {});
  ASSERT_EQ(items.size(), 2U);
  EXPECT_EQ(items[0].path, "sweep.bin");
  EXPECT_EQ(items[1].path, "im2.png");
  EXPECT_EQ(items[1].options.right, "im6.png");
  EXPECT_EQ(items[1].options.truth, "disp2.png");
  EXPECT_TRUE(
      mentions(inputErrorOf([] { classifyPaths({"a.png", "b.png", "c.png", "d.png"}, {}); }), "too many"));
}

TEST(Sample, ThePairAgreesWithItsGroundTruth) {
  const Input input = sampleInput(kPair);
  const auto* left = input.arrays.at("left").data<std::uint8_t>();
  const auto* right = input.arrays.at("right").data<std::uint8_t>();
  const Array& truth = input.arrays.at("truth");
  const auto disagreement = [&](float extra) {
    double sum = 0;
    for (std::int64_t pixel = 0; pixel < truth.size(); ++pixel) {
      const float disparity = truth.data<float>()[pixel];
      if (std::isnan(disparity) || pixel % truth.dim(1) < 80) continue;
      sum += std::abs(left[3 * pixel + 1] - right[3 * (pixel - std::lround(disparity + extra)) + 1]);
    }
    return sum;
  };
  EXPECT_LT(disagreement(0), 0.9 * disagreement(1));
  EXPECT_LT(disagreement(0), 0.9 * disagreement(-1));
}

}  // namespace
}  // namespace ks::test
