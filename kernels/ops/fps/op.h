#pragma once

#include "kernels/api/op.h"
#include "kernels/common/distance.h"

namespace ks::fps {

class FpsOp : public Op {
 public:
  Params resolve(const Arrays& input, Params params) const override;
  Problem problem(const Arrays& input, const Params& params) const override;
  Problem workload(const std::string& name, const Arrays& sweep) const override;
  Judgement judge(const Problem& problem, const Outputs& expected, const Outputs& actual) const override;
  Metrics metrics(const Problem& problem, const Outputs& outputs) const override;
  Kept keep(const Problem& problem, const Outputs& outputs, bool full) const override;
  std::vector<TestCase> awkwardCases() const override;
  Problem randomCase(std::uint64_t seed) const override;
};

std::unique_ptr<Op> makeOp();

/// `points` holds `batch` clouds of equal size, one after another.
Problem makeProblem(const std::vector<Point>& points, std::int64_t batch, std::int64_t samples,
                    std::int64_t start = 0, DType indexType = DType::Int64);

std::span<const Point> asPoints(const Array& coordinates);
/// Indices of either width.
std::vector<std::int64_t> asIndices(const Array& indices);

}  // namespace ks::fps
