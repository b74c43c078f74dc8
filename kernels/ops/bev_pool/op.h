#pragma once

#include "kernels/harness/dense/dense_op.h"
#include "kernels/ops/bev_pool/launchers.h"

namespace ks::bev_pool {

/// The port with each point's (x, y) in cells, before rounding. Only a kernel that finds its own cells reads
/// it.
inline constexpr std::size_t kPlaces = 3;

class BevPoolOp : public DenseOp {
 public:
  Params resolve(const Arrays& input, Params params) const override;
  Axes axesOf(const Arrays& input, const Params& params) const override;
  Problem problem(const Arrays& input, const Params& params) const override;
  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  Problem workload(const std::string& name, const Arrays& sweep) const override;
  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override;
  std::size_t minTrafficBytes(const Problem& problem) const override {
    return DenseOp::minTrafficBytes(problem) - problem.inputs[kPlaces].bytes().size();
  }
  Metrics metrics(const Problem& problem, const Outputs& outputs) const override;
  std::vector<TestCase> edgeCases() const override;
  std::vector<TestCase> stressCases() const override;
  std::vector<LargeCase> largeCases() const override;
  std::optional<Problem> withExactSums(const Problem& problem) const override;
  Problem randomCase(std::uint64_t seed) const override;

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override;
  void draw(Maps& maps) const override;
};

std::unique_ptr<Op> makeOp();

/// `ports` are the depth and the features, in float32, the cells, and perhaps the places.
Problem problemOf(std::vector<Array> ports, std::int64_t gridHeight, std::int64_t gridWidth, DType dtype);
/// The cells must outlive it.
Frustum frustumOf(const Array& cells, const Shape& grid);
std::vector<int> pointsPerCell(const Frustum& frustum);

}  // namespace ks::bev_pool
