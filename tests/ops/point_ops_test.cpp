// What holds for all the ops on clouds.
#include <limits>
#include <set>

#include "kernels/core/error.h"
#include "kernels/ops/ball_query/op.h"
#include "kernels/ops/channels_first_op.h"
#include "kernels/ops/fps/op.h"
#include "kernels/ops/group_points/op.h"
#include "kernels/ops/knn/op.h"
#include "kernels/ops/scatter_op.h"
#include "kernels/ops/three_interpolate/op.h"
#include "profiling/io/input.h"
#include "tests/ops/harness.h"

namespace ks::test {
namespace {

struct Where {
  std::string variant, device;
};

class PointOps : public testing::TestWithParam<Where> {
 protected:
  void SetUp() override {
    if (GetParam().device != "cpu") KS_NEEDS_GPU();
  }
  static Outputs answer(const std::string& op, const Problem& problem) {
    return answerOf(*builtIn(op), GetParam().variant, problem, GetParam().device);
  }

  Random random{1};
};

// Every `step`-th point gets a coordinate that is not finite.
Array spoiled(Array clouds, std::int64_t step) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  constexpr std::array kBad{std::numeric_limits<float>::quiet_NaN(), kInfinity, -kInfinity, kInfinity};
  for (std::int64_t i = 0; i < clouds.size() / 3; i += step)
    clouds.data<float>()[3 * i + i % 3] = kBad.at(i / step % 4);
  return clouds;
}

void expectWithin(const Array& indices, std::int64_t count) {
  EXPECT_GE(std::ranges::min(asIndices(indices)), 0);
  EXPECT_LT(std::ranges::max(asIndices(indices)), count);
}

TEST_P(PointOps, CoordinatesThatAreNotFiniteDoNoHarm) {
  for (const auto& [count, step] :
       {std::pair(500, 50), {500, 1}, {9000, 50}, {9000, 1}, {20000, 50}, {20000, 1}}) {
    SCOPED_TRACE(testing::Message() << "every " << step << " of " << count);
    const Array clouds = spoiled(makeClouds(Layout::Grid, 1, count, random), step);
    const Array picks = answer("fps", fps::makeProblem(clouds, 300))[0];
    expectWithin(picks, count);
    const auto all = asIndices(picks);
    EXPECT_EQ(std::set(all.begin(), all.end()).size(), all.size());

    const SearchCase search{"", {clouds, spoiled(makeClouds(Layout::Grid, 1, 60, random), 5), {}, {}}, 40, 2};
    const Problem balls = ball_query::makeProblem(search);
    EXPECT_EQ(answer("ball_query", balls), referenceOf(*builtIn("ball_query"), balls));
    expectWithin(answer("knn", knn::makeProblem(search))[0], count);
    expectWithin(
        answer("three_interpolate", three_interpolate::makeProblem(search, noise({1, count, 4}, random)))[1],
        count);
  }
}

double dot(const Array& a, const Array& b) {
  double sum = 0;
  for (std::int64_t i = 0; i < a.size(); ++i)
    sum += static_cast<double>(a.data<float>()[i]) * b.data<float>()[i];
  return sum;
}

// Both ops are linear in the features, so <forward(f), g> = <f, backward(g)> for a right gradient.
TEST_P(PointOps, EachBackwardPassIsTheAdjointOfItsForward) {
  const Array clouds = makeClouds(Layout::Sphere, 2, 400, random);
  const Array centres = centresOf({clouds}, 50);

  const Array features = noise({2, 400, 6}, random);
  const Array balls = ballsOf({clouds}, centres, {{"radius", 0.3}, {"neighbours", 12}});
  const Problem ungroup = scatter::makeProblem(balls, {}, 400, 6);
  const double grouped =
      dot(answer("group_points", group_points::makeProblem(features, balls))[0], ungroup.inputs[0]);
  EXPECT_NEAR(dot(features, answer("group_points_backward", ungroup)[0]), grouped, 1e-4);
  EXPECT_GT(std::abs(grouped), 0.1);

  const Array known = noise({2, 50, 6}, random);
  const Outputs forward =
      answer("three_interpolate", three_interpolate::makeProblem({"", {centres, clouds, {}, {}}, 3}, known));
  const Problem backward = scatter::makeProblem(forward[1], forward[2], 50, 6);
  const double interpolated = dot(forward[0], backward.inputs[0]);
  EXPECT_NEAR(dot(known, answer("three_interpolate_backward", backward)[0]), interpolated, 1e-4);
  EXPECT_GT(std::abs(interpolated), 0.1);
}

// TensorRT sizes one workspace for the largest shapes of a profile.
TEST_P(PointOps, ASmallerProblemNeedsNoLargerWorkspace) {
  Activity activity;
  const auto device = openDevice(DeviceId::parse(GetParam().device));
  const auto bytesFor = [&](const Shape& sizes, std::int64_t neighbours) {
    const Array clouds(DType::Float32, {sizes[0], sizes[1], 3});
    const SearchCase search{
        "", {clouds, Array(DType::Float32, {sizes[0], sizes[2], 3}), {}, {}}, neighbours, 1};
    std::map<std::string, std::size_t> bytes;
    for (const auto& [name, problem] :
         std::map<std::string, Problem>{{"fps", fps::makeProblem(clouds, std::min(sizes[1], sizes[2]))},
                                        {"ball_query", ball_query::makeProblem(search)},
                                        {"knn", knn::makeProblem(search)}})
      bytes[name] =
          BoundKernel(*builtIn(name), GetParam().variant, problem, *device, activity).workspaceBytes();
    return bytes;
  };
  for (int trial = 0; trial < 40; ++trial) {
    const std::int64_t neighbours = std::int64_t{1} << random.integer(0, 5);
    const Shape smaller{random.integer(1, 20), random.integer(32, 6000), random.integer(1, 6000)};
    Shape larger = smaller;
    larger[trial % 3] *= 2;
    const auto reserved = bytesFor(larger, neighbours);
    for (const auto& [name, bytes] : bytesFor(smaller, neighbours))
      EXPECT_LE(bytes, reserved.at(name)) << name << " " << toString(smaller) << " " << toString(larger);
  }
}

TEST_P(PointOps, TheWorkspaceIsAtMost128BytesAPoint) {
  constexpr std::size_t kConstant = 1 << 18;
  Activity activity;
  const auto device = openDevice(DeviceId::parse(GetParam().device));
  for (const auto& [batch, count] :
       {std::pair(4000, 65), {400, 1025}, {200, 2049}, {50, 8193}, {1, 2'000'000}}) {
    const Array clouds(DType::Float32, {batch, count, 3});
    const SearchCase search{"", {clouds, clouds, {}, {}}, 1, 1};
    const std::map<std::string, Problem> problems{
        {"fps", fps::makeProblem(clouds, count)},
        {"ball_query", ball_query::makeProblem(search)},
        {"knn", knn::makeProblem(search)},
        {"three_interpolate", three_interpolate::makeProblem(search, clouds)}};
    for (const auto& [name, problem] : problems) {
      const auto op = builtIn(name);
      EXPECT_LE(BoundKernel(*op, GetParam().variant, problem, *device, activity).workspaceBytes(),
                128UL * batch * count + kConstant)
          << name << " " << batch << " x " << count;
    }
  }
}

TEST_P(PointOps, MoreNeighboursThanPointsIsAnErrorForKnn) {
  EXPECT_THROW(answer("knn", knn::makeProblem({"", {alongX({1, 2}), alongX({0}), {}, {}}, 3})), KernelError);
}

INSTANTIATE_TEST_SUITE_P(, PointOps,
                         testing::Values(Where{"cpu", "cpu"}, Where{"cuda-basic", "cuda:0"},
                                         Where{"cuda", "cuda:0"}),
                         [](const auto& info) {
                           std::string name =
                               info.param.variant + (info.param.device == "cpu" ? "" : "_on_gpu");
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(CloudOp, PointsAndBatchSubsampleOrCopyTheInput) {
  const auto op = builtIn("fps");
  const Arrays input{{"points", alongX({0, 1, 2, 4}).reshaped({4, 3})}};
  const auto cloudsFor = [&](const Params& params) {
    return op->problem(input, op->resolve(input, op->spec.withDefaults(params))).inputs[0];
  };
  EXPECT_EQ(cloudsFor({}), alongX({0, 1, 2, 4}));
  EXPECT_EQ(cloudsFor({{"points", 6}}), alongX({0, 1, 2, 4, 4, 5}));
  const Array subsamples = cloudsFor({{"points", 3}, {"batch", 5}});
  ASSERT_EQ(subsamples.shape(), (Shape{5, 3, 3}));
  for (std::size_t first = 0; first < 15; first += 3) {
    const auto cloud = asPoints(subsamples).subspan(first, 3);
    EXPECT_EQ((std::set{cloud[0].x, cloud[1].x, cloud[2].x}).size(), 3U);
  }
}

TEST(CloudOp, TheRooflineCountsEachGatheredRowOnce) {
  // Rows 1 and 7 of the first cloud, and row 1 of the second.
  const Problem problem = group_points::makeProblem(Array(DType::Float32, {2, 50, 5}),
                                                    Array::of<std::int64_t>({2, 1, 3}, {1, 7, 1, 1, -1, 50}));
  EXPECT_EQ(builtIn("group_points")->textbookBytes(problem), 3 * 5 * 4 + 6 * 8 + 6 * 5 * 4);
}

TEST(CloudOp, TheMinimumTrafficOfAScatterCountsTheRowsThatGoToAPoint) {
  const Array indices = Array::of<std::int64_t>({2, 1, 3}, {1, 7, 1, -1, -1, 50});
  const std::size_t resultAndIndices = (2 * 50 * 5 * 4) + (6 * 8);
  const Problem grouping = scatter::makeProblem(indices, {}, 50, 5);
  EXPECT_EQ(builtIn("group_points_backward")->minTrafficBytes(grouping), resultAndIndices + (3 * 5 * 4));
  EXPECT_EQ(builtIn("group_channels_first_backward")->minTrafficBytes(moved(grouping, ChannelsTo::First)),
            resultAndIndices + (3 * 5 * 4));
  const Problem interpolation = scatter::makeProblem(indices, Array(DType::Float32, indices.shape()), 50, 5);
  EXPECT_EQ(builtIn("three_interpolate_backward")->minTrafficBytes(interpolation),
            resultAndIndices + (5 * 4));
}

TEST(CloudOp, TheDefaultRadiusFillsSomeBallsAtAnyScale) {
  const auto op = builtIn("ball_query");
  for (const float scale : {1e-4F, 1.0F, 1e5F}) {
    Random random(1);
    const Arrays input{{"points", makeClouds(Layout::Sphere, 1, 5000, random, scale).reshaped({5000, 3})}};
    const Problem problem = op->problem(input, op->resolve(input, op->spec.withDefaults({})));
    const Metrics metrics = op->metrics(problem, answerOf(*op, "cpu", problem));
    EXPECT_NEAR(metrics.at("full_balls"), 0.5, 0.3) << scale;
    EXPECT_EQ(metrics.at("empty_balls"), 0);
  }
}

TEST(CloudOp, TheSearchesStandardWorkloadsHaveTheirShapes) {
  const Input sweep = sampleInput(kCloud);
  const auto count = sweep.arrays.at("points").dim(0);
  const std::map<std::string, Shape> shapes{
      {"objects", {32, 1024, 512}}, {"batch", {8, 16384, 4096}}, {"sweep", {1, count, 16384}}};
  for (const auto& [name, shape] : shapes) {
    const Problem balls = builtIn("ball_query")->workload(name, sweep.arrays);
    EXPECT_EQ(balls.inputs[0].shape(), (Shape{shape[0], shape[1], 3}));
    EXPECT_EQ(balls.outputs[0].shape, (Shape{shape[0], shape[2], 32}));
    EXPECT_EQ(realParam(balls.params, "radius"), name == "objects" ? 0.2 : 0.8);
    EXPECT_EQ(builtIn("knn")->workload(name, sweep.arrays).outputs[0].shape, (Shape{shape[0], shape[2], 16}));
  }
}

TEST(CloudOp, SomeWorkloadsQueryEveryPointInItsOwnOrder) {
  const Input sweep = sampleInput(kCloud);
  const Problem self = builtIn("knn")->workload("self", sweep.arrays);
  EXPECT_EQ(self.inputs[0].dim(1), sweep.arrays.at("points").dim(0));
  EXPECT_TRUE(self.inputs[1] == self.inputs[0]);
  for (const char* name : {"clusters", "heavy_tail"}) {
    const Problem balls = builtIn("ball_query")->workload(name, sweep.arrays);
    EXPECT_TRUE(balls.inputs[1] == balls.inputs[0]) << name;
    EXPECT_EQ(balls.outputs[0].shape, (Shape{1, 200'000, 32}));
    EXPECT_EQ(realParam(balls.params, "radius"), 0.03);
  }
}

}  // namespace
}  // namespace ks::test
