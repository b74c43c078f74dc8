// Answers that are not the reference's: which are right all the same, and what is said of the others.
#include <cmath>

#include "kernels/ops/ball_query/op.h"
#include "kernels/ops/knn/op.h"
#include "kernels/ops/three_interpolate/op.h"
#include "tests/ops/harness.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

using Indices = std::vector<std::int64_t>;

Judgement validated(const std::string& name, const Problem& problem, const Outputs& actual) {
  const auto op = builtIn(name);
  return compare(*op, problem, referenceOf(*op, problem), actual);
}

testing::AssertionResult isWrong(const Judgement& judgement, const std::string& because) {
  if (judgement.verdict != Verdict::Wrong) return testing::AssertionFailure() << toString(judgement.verdict);
  return mentions(judgement.reason, because);
}

// Points 1 and 4 are inside the ball, and point 2 is on its edge.
Judgement ball(const Indices& indices, std::int64_t count, const std::string& padding = "first",
               float radius = 1) {
  const SearchCase search{"", {alongX({3, 0.5F, radius, 2, -0.5F}), alongX({0}), {}, {}}, 4, radius};
  return validated("ball_query", ball_query::makeProblem(search, padding),
                   {Array::of({1, 1, 4}, indices), Array::of({1, 1}, Indices{count})});
}

TEST(BallValidator, APointOnTheEdgeIsAnErrorOnlyWhereNothingIsRounded) {
  EXPECT_EQ(ball({1, 4, 1, 1}, 2).verdict, Verdict::Identical);
  EXPECT_TRUE(isWrong(ball({1, 2, 4, 1}, 3), "exactly the radius"));
  const Judgement inclusive = ball({1, 2, 4, 1}, 3, "first", 1.1F);
  EXPECT_EQ(inclusive.verdict, Verdict::Equivalent);
  EXPECT_TRUE(mentions(inclusive.reason, "within rounding of the radius"));
}

TEST(BallValidator, NamesTheFault) {
  EXPECT_TRUE(isWrong(ball({1, 3, 4, 1}, 3), "holds point 3, which is outside the ball, at distance 2"));
  EXPECT_TRUE(isWrong(ball({4, 4, 4, 4}, 1), "passes over point 1"));
  EXPECT_TRUE(isWrong(ball({1, 1, 1, 1}, 1), "passes over point 4"));
  EXPECT_TRUE(isWrong(ball({1, 4, 2, 1}, 3), "point 2 after point 4"));
  EXPECT_TRUE(isWrong(ball({1, 9, 1, 1}, 2), "not the index of a point"));
  EXPECT_TRUE(isWrong(ball({1, 4, 1, 1}, 4), "the count 4, not 2"));
  EXPECT_TRUE(isWrong(ball({1, 4, 1, 1}, -5), "the count -5, not 2"));
}

TEST(BallValidator, NamesTheLibraryWhosePaddingIsFollowed) {
  EXPECT_TRUE(isWrong(ball({1, 4, -1, -1}, 2), "PyTorch3D"));
  EXPECT_TRUE(isWrong(ball({1, 4, 1, 1}, 2, "minus_one"), "pointnet2_ops"));
}

SearchCase withATie() { return {"", {alongX({4, -2, 1, 1, 2}), alongX({0}), {}, {}}, 3}; }

Judgement nearest(const Indices& indices, const std::vector<float>& distances) {
  return validated("knn", knn::makeProblem(withATie()),
                   {Array::of({1, 1, 3}, indices), Array::of({1, 1, 3}, distances)});
}

TEST(KnnValidator, ComparesByDistance) {
  EXPECT_EQ(nearest({2, 3, 1}, {1, 1, 4}).verdict, Verdict::Identical);
  EXPECT_EQ(nearest({3, 2, 4}, {1, 1, std::nextafter(4.0F, 5.0F)}).verdict, Verdict::Equivalent);
  EXPECT_TRUE(isWrong(nearest({2, 3, 0}, {1, 1, 16}),
                      "holds point 0 at distance 4 in slot 2, where point 1 at 2 belongs"));
  EXPECT_TRUE(isWrong(nearest({2, 2, 1}, {1, 1, 4}), "point 2 twice"));
  EXPECT_TRUE(isWrong(nearest({2, 3, 1}, {1, 1, 2}), "that is its root"));
}

TEST(InterpolationValidator, FollowsTheKernelsOwnSideOfATie) {
  const Problem problem =
      three_interpolate::makeProblem(withATie(), Array::of<float>({1, 5, 1}, {0, 10, 20, 30, 40}));
  const auto result = [&](float value, const Indices& indices, const std::vector<float>& weights) {
    return validated(
        "three_interpolate", problem,
        {Array::of<float>({1, 1, 1}, {value}), Array::of({1, 1, 3}, indices), Array::of({1, 1, 3}, weights)});
  };
  EXPECT_EQ(result(28, {2, 3, 4}, {0.4F, 0.4F, 0.2F}).verdict, Verdict::Equivalent);
  EXPECT_TRUE(isWrong(result(22, {2, 3, 4}, {0.4F, 0.4F, 0.2F}), "is 22, not 28"));
  EXPECT_TRUE(isWrong(result(22, {2, 3, 1}, {4 / 9.0F, 4 / 9.0F, 1 / 9.0F}), "weights of query 0"));
}

TEST(InterpolationValidator, AKernelInDoubleIsRightWhereFloat32Overflows) {
  const SearchCase search{"", {alongX({-1e20F, 1e20F}), alongX({0}), {}, {}}, 3};
  const Problem problem = three_interpolate::makeProblem(search, Array::of<float>({1, 2, 1}, {1, 3}));
  EXPECT_EQ(validated("three_interpolate", problem,
                      {Array::of<float>({1, 1, 1}, {2}), Array::of({1, 1, 3}, Indices{0, 1, -1}),
                       Array::of<float>({1, 1, 3}, {0.5F, 0.5F, 0})})
                .verdict,
            Verdict::Equivalent);
}

}  // namespace
}  // namespace ks::test
