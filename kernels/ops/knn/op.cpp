// The nearest neighbours of a cloud's farthest points.
#include "kernels/ops/knn/op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/core/error.h"
#include "kernels/harness/points/picture.h"
#include "kernels/harness/points/row_validator.h"
#include "kernels/harness/variants.h"
#include "kernels/ops/knn/launchers.h"

namespace ks::knn {
namespace {

TestCase onALine(std::string name, const std::vector<float>& xs, float query,
                 const std::vector<std::int64_t>& answer, const std::vector<float>& distances) {
  const Shape shape{1, 1, std::ssize(answer)};
  return {std::move(name),
          makeProblem({"", {alongX(xs), alongX({query}), {}, {}}, std::ssize(answer)}),
          {Array::of(shape, answer), Array::of(shape, distances)}};
}

// The distance of the last neighbour, for each query of the first cloud.
std::vector<float> reaches(const Array& distances) {
  std::vector<float> result;
  const auto values = distances.values<float>();
  for (std::int64_t row = 1; row <= distances.dim(1); ++row)
    result.push_back(std::sqrt(values[row * distances.dim(2) - 1]));
  return result;
}

class KnnOp : public CloudOp {
 public:
  Problem captured(const std::vector<Array>& ports, const Arrays& /*tensors*/,
                   const Params& params) const override {
    const Params resolved = only(resolveOn(ports[0], params), {"neighbours", "index_type"});
    if (ports[1].size() / 3 * integerParam(resolved, "neighbours") > kMaxRows)
      throw InputError("queries × neighbours may be at most 2^30");
    Problem problem =
        makeProblem({"", ports, integerParam(resolved, "neighbours"), 0, indexTypeOf(resolved)});
    problem.params = resolved;
    return problem;
  }

  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override {
    const auto rowOf = [width = actual[1].dim(2)](const Array& distances, std::int64_t row) {
      return distances.values<float>().subspan(row * width, width);
    };
    const auto check = [&](const SearchRow& row) -> std::optional<RowFault> {
      if (auto fault = checkNearest(row)) return fault;
      const auto wanted = rowOf(expected[1], row.number);
      const auto got = rowOf(actual[1], row.number);
      const auto slot = std::ranges::mismatch(wanted, got, withinRounding).in1 - wanted.begin();
      if (slot == std::ssize(wanted)) return std::nullopt;
      return RowFault{
          slot,
          fmt::format("gives {:.7g} as the squared distance in slot {}, not {:.7g}{}", got[slot], slot,
                      wanted[slot],
                      withinRounding(got[slot] * got[slot], wanted[slot]) ? " (that is its root)" : "")};
    };
    return validateRows(
        problem, expected[0], actual[0],
        [&](std::int64_t row) { return !std::ranges::equal(rowOf(expected[1], row), rowOf(actual[1], row)); },
        check, "differ only by rounding, or in the order of ties");
  }

  Metrics metrics(const Problem& /*problem*/, const Outputs& outputs) const override {
    auto all = reaches(outputs[1]);
    std::erase_if(all, [](float reach) { return !std::isfinite(reach); });
    return {{"mean_reach", std::accumulate(all.begin(), all.end(), 0.0) / static_cast<double>(all.size())}};
  }

  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override {
    const auto radii = reaches(outputs[1]);
    const Neighbourhoods picture{
        firstCloud(problem.inputs[0]), firstCloud(problem.inputs[1]), outputs[0], radii, {{"reach", radii}}};
    return picture.keep(problem, outputs, spec.exact, full);
  }

  std::vector<TestCase> edgeCases() const override {
    std::vector<TestCase> cases{
        onALine("sorted_by_distance_then_index", {3, -1, 2, 1}, 0, {1, 3, 2}, {1, 1, 4}),
        onALine("far_query", {0, 131072, 65536}, 1'048'576, {1, 2}, {917504.0F * 917504, 983040.0F * 983040}),
        onALine("near_points_far_from_the_origin", {512804, 512695, 512696}, 512695, {1, 2, 0},
                {0, 1, 11881}),
    };
    for (const auto& search : edgeSearches()) cases.push_back({search.name, makeProblem(search), {}});
    return cases;
  }

  std::vector<LargeCase> largeCases() const override { return largeSearches(makeProblem); }

  std::vector<TestCase> stressCases() const override {
    std::vector<TestCase> cases;
    for (const auto& search : stressSearches()) cases.push_back({search.name, makeProblem(search), {}});
    return cases;
  }

  Problem randomCase(std::uint64_t seed) const override { return makeProblem(randomSearch(seed)); }

 protected:
  void checkParams(const Params& params) const override {
    if (integerParam(params, "neighbours") > integerParam(params, "points")) {
      throw InputError(fmt::format("neighbours is {}, but the cloud has only {} points",
                                   integerParam(params, "neighbours"), integerParam(params, "points")));
    }
  }

  Problem problemOn(const Batch& clouds, const Params& params) const override {
    return makeProblem(
        {"",
         {clouds.points, centresOf(clouds, integerParam(params, "samples")), clouds.lengths, clouds.lengths},
         integerParam(params, "neighbours"),
         0,
         indexTypeOf(params)});
  }
};

}  // namespace

std::unique_ptr<Op> makeOp() {
  auto op = std::make_unique<KnnOp>();
  op->kernels = KS_VARIANTS_OF(knn);
  return op;
}

Problem makeProblem(const SearchCase& search) {
  const Shape shape{search.inputs[1].dim(0), search.inputs[1].dim(1), search.neighbours};
  return {.params = {{"neighbours", search.neighbours}},
          .inputs = search.inputs,
          .outputs = {{search.indexType, shape}, {DType::Float32, shape}},
          .context = {}};
}

}  // namespace ks::knn
