// Ball queries round a cloud's farthest points.
#include "kernels/ops/ball_query/op.h"

#include <algorithm>

#include "kernels/core/error.h"
#include "kernels/harness/points/picture.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/ball_query/launchers.h"

namespace ks::ball_query {
namespace {

TestCase onALine(std::string name, const std::vector<float>& xs, const std::string& padding,
                 const std::vector<std::int64_t>& answer, std::int64_t count) {
  return {std::move(name),
          makeProblem({"", {alongX(xs), alongX({0}), {}, {}}, std::ssize(answer), 1}, padding),
          {Array::of({1, 1, std::ssize(answer)}, answer), Array::of<std::int64_t>({1, 1}, {count})}};
}

class BallQueryOp : public CloudOp {
 public:
  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& params) const override {
    const Params resolved =
        only(resolveOn(ports[0], params), {"radius", "padding", "neighbours", "index_type"});
    if (ports[1].size() / 3 * integerParam(resolved, "neighbours") > kMaxRows)
      throw InputError("queries × neighbours may be at most 2^30");
    Problem problem = makeProblem({"", ports, integerParam(resolved, "neighbours"),
                                   realParam(resolved, "radius"), indexTypeOf(resolved)});
    problem.params = resolved;
    return problem;
  }

  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override {
    return validateBalls(problem, expected, actual);
  }

  Array placeholder(const Problem& /*problem*/, const Outputs& expected, const Outputs& actual,
                    std::size_t port) const override {
    return port == 1 ? countsIn(expected, actual[0]) : expected[port];
  }

  Metrics metrics(const Problem& problem, const Outputs& outputs) const override {
    const Clouds queries = viewClouds(problem.inputs[1], problem.inputs[3]);
    auto counts = asIndices(outputs[1]);
    std::erase_if(counts, [&, row = -1](std::int64_t) mutable {
      ++row;
      return row % queries.count >= queries.length(row / queries.count);
    });
    const auto shareWith = [&](std::int64_t count) {
      return static_cast<double>(std::ranges::count(counts, count)) / static_cast<double>(counts.size());
    };
    return {{"empty_balls", shareWith(0)}, {"full_balls", shareWith(outputs[0].dim(2))}};
  }

  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override {
    const auto centres = firstCloud(problem.inputs[1]);
    const auto counts = asIndices(outputs[1]);
    // Padding is left out of the picture, or an empty ball would seem to hold point 0.
    auto indices = asIndices(outputs[0]);
    const auto width = outputs[0].dim(2);
    for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
      if (i % width >= counts[i / width]) indices[i] = -1;
    }
    const Neighbourhoods picture{
        firstCloud(problem.inputs[0]),
        centres,
        Array::of(outputs[0].shape(), indices),
        std::vector(centres.size(), static_cast<float>(realParam(problem.params, "radius"))),
        {{"neighbours", std::vector<float>(counts.begin(), counts.begin() + std::ssize(centres))}}};
    return picture.keep(problem, outputs, spec.exact, full);
  }

  std::vector<TestCase> edgeCases() const override {
    std::vector<TestCase> cases{
        onALine("first_not_nearest", {0.9F, 0.1F}, "first", {0}, 1),
        onALine("edge_is_outside", {1, -1, 0.5F}, "first", {2, 2}, 1),
        onALine("empty_gives_zeros", {5, 6}, "first", {0, 0}, 0),
        onALine("pads_with_minus_one", {5, 0.5F, -0.5F}, "minus_one", {1, 2, -1}, 2),
        onALine("more_neighbours_than_points", {5, 0.5F}, "first", {1, 1, 1, 1}, 1),
    };
    for (const auto& search : edgeSearches()) {
      cases.push_back({search.name, makeProblem(search, "first"), {}});
      if (search.name == "empty_balls" || search.name == "both_lengths")
        cases.push_back({search.name + "_padded_with_minus_one", makeProblem(search, "minus_one"), {}});
    }
    return cases;
  }

  std::vector<LargeCase> largeCases() const override {
    return largeSearches([](const SearchCase& search) { return makeProblem(search, "first"); });
  }

  std::vector<TestCase> stressCases() const override {
    std::vector<TestCase> cases;
    for (const auto& search : stressSearches()) {
      cases.push_back({search.name, makeProblem(search, cases.size() % 3 == 0 ? "minus_one" : "first"), {}});
    }
    return cases;
  }

  Problem randomCase(std::uint64_t seed) const override {
    return makeProblem(randomSearch(seed), seed % 7 < 4 ? "first" : "minus_one");
  }

 protected:
  Problem problemOn(const Batch& clouds, const Params& params) const override {
    return makeProblem(
        {"",
         {clouds.points, centresOf(clouds, integerParam(params, "samples")), clouds.lengths, clouds.lengths},
         integerParam(params, "neighbours"),
         realParam(params, "radius"),
         indexTypeOf(params)});
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<BallQueryOp>();
  op->kernels = KS_VARIANTS_OF(ball_query);
  return op;
}

Problem makeProblem(const SearchCase& search, const std::string& padding) {
  const Array& queries = search.inputs[1];
  return {.params = {{"radius", search.radius}, {"padding", padding}, {"neighbours", search.neighbours}},
          .inputs = search.inputs,
          .outputs = {{search.indexType, {queries.dim(0), queries.dim(1), search.neighbours}},
                      {search.indexType, {queries.dim(0), queries.dim(1)}}},
          .context = {}};
}

}  // namespace ks::ball_query
