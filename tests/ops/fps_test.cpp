#include "kernels/harness/points/layouts.h"
#include "kernels/ops/fps/op.h"
#include "profiling/io/input.h"
#include "tests/ops/harness.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

Judgement validateOnALine(const std::vector<std::int64_t>& picks) {
  const auto op = builtIn("fps");
  const Problem problem = fps::makeProblem(alongX({0, -4, 4, 1, 2}), 4);
  return compare(*op, problem, referenceOf(*op, problem), {Array::of({1, 4}, picks)});
}

TEST(FpsValidator, AnotherSideOfATieIsEquivalent) {
  EXPECT_EQ(validateOnALine({0, 1, 2, 4}).verdict, Verdict::Identical);
  EXPECT_EQ(validateOnALine({0, 2, 1, 4}).verdict, Verdict::Equivalent);
}

TEST(FpsValidator, NamesTheFirstBadStep) {
  const Judgement judgement = validateOnALine({0, 2, 1, 3});
  EXPECT_EQ(judgement.verdict, Verdict::Wrong);
  EXPECT_EQ(judgement.reason, "step 3 picks point 3 at distance 1, but point 4 is at 2");
  EXPECT_TRUE(mentions(validateOnALine({0, 1, 1, 2}).reason, "again"));
  EXPECT_TRUE(mentions(validateOnALine({0, 1, 5, 2}).reason, "not the index of a point"));
  EXPECT_TRUE(mentions(validateOnALine({1, 2, 0, 4}).reason, "starts at point 1"));
}

Judgement validateTinyCloud(const std::vector<float>& xs, const std::vector<std::int64_t>& picks) {
  const auto op = builtIn("fps");
  const Problem problem = fps::makeProblem(alongX(xs), 2);
  return compare(*op, problem, referenceOf(*op, problem), {Array::of({1, 2}, picks)});
}

TEST(FpsValidator, DenormalDistancesMayRoundEitherWay) {
  EXPECT_EQ(validateTinyCloud({0, 1e-22F, 1.2e-22F}, {0, 1}).verdict, Verdict::Equivalent);
}

// pointnet2_ops would skip all of these points, and give point 0 again.
TEST(FpsValidator, NamesARuleOnlyIfItGivesThosePicks) {
  const Judgement judgement = validateTinyCloud({0, 1e-3F, 2e-3F}, {0, 1});
  EXPECT_EQ(judgement.verdict, Verdict::Wrong);
  EXPECT_EQ(judgement.rule, "");
  EXPECT_EQ(validateTinyCloud({0, 1e-3F, 2e-3F}, {0, 0}).rule, "pointnet2_ops");
}

TEST(Fps, DefaultsFollowTheCloud) {
  const auto op = builtIn("fps");
  for (const auto& [points, samples] :
       std::map<std::int64_t, std::int64_t>{{1, 1}, {400, 100}, {120'000, 4096}, {5'000'000, 256}}) {
    const Arrays input{{"points", Array(DType::Float32, {points, 3})}};
    EXPECT_EQ(integerParam(op->resolve(input, op->spec.withDefaults({})), "samples"), samples);
  }
}

TEST(Fps, StandardWorkloadsHaveTheirShapes) {
  const auto op = builtIn("fps");
  const Input sweep = sampleInput(kCloud);
  const auto count = sweep.arrays.at("points").dim(0);
  const std::map<std::string, Shape> shapes{
      {"objects", {32, 1024, 512}},      {"objects2k", {32, 2048, 1024}},
      {"scene8k", {16, 8192, 2048}},     {"wide", {64, 10000, 512}},
      {"clusters", {1, 200'000, 16384}}, {"heavy_tail", {1, 200'000, 16384}},
      {"batch", {8, 16384, 4096}},       {"sweep4k", {1, count, 4096}},
      {"sweep", {1, count, 16384}},      {"million", {1, 1'000'000, 16384}}};
  for (const auto& name : op->spec.workloads) {
    const Problem problem = op->workload(name, sweep.arrays);
    EXPECT_EQ((Shape{problem.inputs[0].dim(0), problem.inputs[0].dim(1), problem.outputs[0].shape[1]}),
              shapes.at(name));
  }
}

}  // namespace
}  // namespace ks::test
