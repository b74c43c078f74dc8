// The dense ops on a stereo pair: their results mean what the manual says.
#include <cmath>

#include "kernels/core/calibration.h"
#include "kernels/core/precision.h"
#include "profiling/io/input.h"
#include "tests/ops/harness.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

constexpr int kShift = 12;

// A wall at a disparity of 12, which with this camera is 2.5 m away.
Input wall() {
  const Scratch scratch;
  const auto files = scratch.writePair(200, 48, kShift);
  Input input = loadInput(files[0], {files[1], files[2], 4, {}});
  input.arrays["calibration"] =
      Calibration{.focal = 400, .cx = 99.5, .cy = 23.5, .doffs = 20, .baseline = 0.2}.toArray();
  return input;
}

struct Ran {
  Ran(const std::string& name, const Input& input, const Params& given = {})
      : op(builtIn(name)),
        problem(op->problem(input.arrays, op->resolve(input.arrays, op->spec.withDefaults(given)))),
        outputs(widened(answerOf(*op, "cpu", problem))) {}

  double metric(const char* name) const { return op->metrics(problem, outputs).at(name); }

  std::unique_ptr<Op> op;
  Problem problem;
  Outputs outputs;
};

TEST(OnAPair, EveryOpIsRightAndHasAPictureInEveryPrecisionEvenOnOnePixel) {
  const Array pixel(DType::UInt8, {1, 1, 3});
  for (const Input& input : {wall(), pairInput("", pixel, pixel, {})}) {
    for (const auto& op : builtInOps()) {
      if (op->spec.input != kPair) continue;
      for (const char* precision : {"float32", "float16", "bfloat16"}) {
        SCOPED_TRACE(op->spec.name + " " + precision);
        const Ran ran(op->spec.name, input, {{"precision", precision}});
        for (const Outputs& outputs : {ran.outputs, referenceOf(*op, ran.problem)}) {
          const Judgement judgement = op->validate(ran.problem, {}, outputs);
          EXPECT_TRUE(isRight(judgement.verdict)) << judgement.reason;
        }
        EXPECT_TRUE(op->keep(ran.problem, ran.outputs, false).view.contains("left"));
      }
    }
  }
}

TEST(OnAPair, NormalizedCorrelationFindsTheDisparity) {
  for (const std::int64_t groups : {1, 8}) {
    EXPECT_LE(Ran("normalized_correlation", wall(), {{"groups", groups}}).metric("bad2"),
              (kShift + 3) / 200.0);
  }
}

TEST(OnAPair, CorrelationFindsTheDisparityWhateverItsGroups) {
  for (const std::int64_t groups : {1, 8})
    EXPECT_LE(Ran("correlation", wall(), {{"groups", groups}}).metric("bad2"), (kShift + 3) / 200.0);
  EXPECT_TRUE(
      mentions(inputErrorOf([] { const Ran ran("correlation", wall(), {{"groups", std::int64_t{5}}}); }),
               "does not divide the 48 channels"));
}

TEST(OnAPair, TheLookupPeaksInTheMiddleWhereTheEstimateIsRight) {
  const Ran ran("corr_lookup", wall());
  ASSERT_EQ(ran.outputs[0].shape(), (Shape{1, 4, 1, 9, 48, 200}));
  constexpr int kPixel = 20 * 200 + 100;
  EXPECT_EQ(ran.problem.inputs[1].values<float>()[kPixel], kShift);
  for (int k = 0; k < 9; ++k)
    EXPECT_EQ(ran.outputs[0].values<float>()[k * 48 * 200 + kPixel] > 0.99F, k == 4) << k;
}

TEST(OnAPair, PoolingPutsTheWallAtItsDepthWithDoffsRespected) {
  const Ran ran("bev_pool", wall(),
                {{"far", 4.0}, {"grid_height", std::int64_t{20}}, {"grid_width", std::int64_t{30}}});
  ASSERT_EQ(ran.outputs[0].shape(), (Shape{1, 20, 30, 4}));
  // Cells are 0.2 m, and the wall is 1.25 m wide.
  double onTheWall = 0;
  for (int x = 11; x < 19; ++x) onTheWall += ran.outputs[0].values<float>()[(12 * 30 + x) * 4 + 3];
  EXPECT_GT(onTheWall, 0.9 * 200 * 48);
  EXPECT_LE(onTheWall, 200 * 48);
  EXPECT_NEAR(realParam(Ran("bev_pool", wall()).problem.params, "far"), 1.25 * 2.5, 0.11);
}

TEST(OnAPair, AFlatDisparityHasOneModeInEachBlock) {
  const Ran ran("downsample", wall());
  ASSERT_EQ(ran.outputs[0].shape(), (Shape{1, 6, 25, 4}));
  EXPECT_EQ(ran.outputs[0].values<float>().last(4)[0], kShift);
  EXPECT_EQ(ran.metric("modes_per_block"), 1);
}

TEST(OnAPair, ItsCloudRespectsDoffsAndKeepsTheColours) {
  const Input pair = wall();
  const Input cloud = cloudOfPair(pair);
  const auto points = cloud.arrays.at("points").values<float>();
  ASSERT_EQ(points.size(), 200 * 48 * 3);
  EXPECT_FLOAT_EQ(points[0], 2.5);
  EXPECT_FLOAT_EQ(points[1], 99.5F * 2.5F / 400);
  EXPECT_FLOAT_EQ(points[2], 23.5F * 2.5F / 400);
  EXPECT_TRUE(cloud.arrays.at("colours") == pair.arrays.at("left").reshaped({200 * 48, 3}));
}

TEST(OnAPair, CorrelationMatchesRealPairs) {
  KS_NEEDS_REAL_FILES();
  for (const auto& [folder, limit] : {std::pair("cones", 0.18), {"motorcycle", 0.2}, {"kitti2015", 0.2}})
    EXPECT_LE(Ran("correlation", loadInput(realFile("stereo") / folder, {})).metric("bad2"), limit) << folder;
}

TEST(BevPool, TheStandardRigHasTheStatedSize) {
  const auto op = builtIn("bev_pool");
  const Metrics metrics = op->metrics(op->workload("nuscenes", {}), {});
  EXPECT_NEAR(metrics.at("points_pooled"), 1.6e6, 0.1e6);
  EXPECT_NEAR(metrics.at("cells_filled"), 70e3, 7e3);
}

}  // namespace
}  // namespace ks::test
