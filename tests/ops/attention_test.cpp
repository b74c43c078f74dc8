#include <limits>

#include "kernels/core/error.h"
#include "kernels/ops/ms_deform_attn/op.h"
#include "profiling/io/input.h"
#include "tests/ops/harness.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

struct Matched {
  std::int64_t disparities;
  double bad2;
};

Matched match(const Input& input, const Params& given = {}, const char* opName = "ms_deform_attn") {
  const auto op = builtIn(opName);
  const Params params = op->resolve(input.arrays, op->spec.withDefaults(given));
  const Problem problem = op->problem(input.arrays, params);
  return {integerParam(params, "disparities"), op->metrics(problem, referenceOf(*op, problem)).at("bad2")};
}

Input realPair(const std::string& folder, const char* left, const char* right, const char* truth) {
  const fs::path base = realFile("stereo") / folder;
  return loadInput(base / left, {base / right, base / truth, {}, {}});
}

TEST(Attention, RecoversAShiftAndTheRangeFollowsIt) {
  for (const int disparity : {3, 60}) {
    const Scratch scratch;
    const auto files = scratch.writePair(300, 40, disparity);
    const Input input = loadInput(files[0], {files[1], files[2], 4, {}});
    const Matched matched = match(input);
    EXPECT_GT(matched.disparities, disparity);
    EXPECT_LE(matched.disparities, 2 * disparity + 16);
    // Only the columns that the right image does not show can be wrong.
    EXPECT_LE(matched.bad2, (disparity + 3) / 300.0);
    EXPECT_GT(match(input, {{"disparities", std::int64_t{1}}}).bad2, 0.95);
  }
}

TEST(Attention, APairOfOnePixelWorks) {
  const Array pixel(DType::UInt8, {1, 1, 3});
  EXPECT_EQ(match(pairInput("", pixel, pixel, Array(DType::Float32, {1, 1}))).bad2, 0);
}

TEST(Attention, MatchesTheSample) { EXPECT_LT(match(sampleInput(kPair)).bad2, 0.3); }

TEST(FusedAttention, MatchesTheSampleAsTheUnfusedOpDoes) {
  const Input input = sampleInput(kPair);
  EXPECT_NEAR(match(input, {}, "fused_deform_attn").bad2, match(input).bad2, 1e-3);
}

TEST(FusedAttention, AReferenceIsAPointOrABox) {
  const auto op = builtIn("fused_deform_attn");
  std::vector<Array> ports = op->randomCase(1).inputs;
  Shape shape = ports[2].shape();
  shape[3] = 3;
  ports[2] = Array(DType::Float32, shape);
  EXPECT_THROW(op->captured(ports, {}, op->spec.withDefaults({})), InputError);
}

TEST(Attention, MatchesRealPairs) {
  KS_NEEDS_REAL_FILES();
  const std::vector<std::pair<Input, double>> pairs{
      {realPair("cones", "im2.png", "im6.png", "disp2.png"), 0.22},
      {realPair("motorcycle", "im0.png", "im1.png", "disp0GT.pfm"), 0.22},
      {realPair("kitti2015", "left.png", "right.png", "disp_occ_0.png"), 0.26}};
  for (const auto& [input, limit] : pairs) {
    const Matched matched = match(input);
    EXPECT_LE(matched.bad2, limit) << input.name;
    EXPECT_GT(matched.disparities, factsOf(input)["truth"]["max"].get<double>()) << input.name;
  }
}

TEST(AttentionValidator, ASmallErrorInAWeakChannelIsWrong) {
  const auto op = builtIn("ms_deform_attn");
  const Scratch scratch;
  const auto files = scratch.writePair(300, 20, 3);
  const Input input = loadInput(files[0], {files[1], {}, {}, {}});
  const Problem problem = op->problem(input.arrays, op->resolve(input.arrays, op->spec.withDefaults({})));
  const Outputs expected = referenceOf(*op, problem);
  for (const float error : {0.001F, std::numeric_limits<float>::quiet_NaN()}) {
    Outputs actual = answerOf(*op, "cpu", problem);
    actual[0].data<float>()[501] += error;
    const Judgement judgement = compare(*op, problem, expected, actual);
    ASSERT_EQ(judgement.verdict, Verdict::Wrong);
    EXPECT_EQ(judgement.worst.at(0).index, 501);
    EXPECT_TRUE(mentions(judgement.reason, "1 of 30000 values"));
  }
}

}  // namespace
}  // namespace ks::test
