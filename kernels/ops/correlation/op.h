#pragma once

#include "kernels/harness/dense/dense_op.h"

namespace ks::correlation {

class CorrelationOp : public DenseOp {
 public:
  Params resolve(const Arrays& input, Params params) const override;
  Axes axesOf(const Arrays& input, const Params& params) const override;
  Problem problem(const Arrays& input, const Params& params) const override;
  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  Problem workload(const std::string& name, const Arrays& sweep) const override;
  Metrics metrics(const Problem& problem, const Outputs& outputs) const override;
  std::vector<TestCase> edgeCases() const override;
  std::vector<TestCase> stressCases() const override;
  std::vector<LargeCase> largeCases() const override;
  Problem randomCase(std::uint64_t seed) const override;

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override;
  void draw(Maps& maps) const override;
};

/// The features are float32, and are rounded to `dtype`.
Problem problemOf(const Array& left, const Array& right, std::int64_t disparities, std::int64_t groups,
                  DType dtype);

std::unique_ptr<Op> makeOp();

}  // namespace ks::correlation
