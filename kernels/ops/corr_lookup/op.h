#pragma once

#include "kernels/harness/dense/dense_op.h"

namespace ks::corr_lookup {

class CorrLookupOp : public DenseOp {
 public:
  Params resolve(const Arrays& input, Params params) const override;
  Axes axesOf(const Arrays& input, const Params& params) const override;
  Problem problem(const Arrays& input, const Params& params) const override;
  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  Problem workload(const std::string& name, const Arrays& sweep) const override;
  /// Of the volume, only the values under a window are read.
  std::size_t minTrafficBytes(const Problem& problem) const override;
  std::vector<TestCase> edgeCases() const override;
  std::vector<TestCase> stressCases() const override;
  std::vector<LargeCase> largeCases() const override;
  Problem randomCase(std::uint64_t seed) const override;

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override;
  void draw(Maps& maps) const override;
};

/// `volume` is float32, and is rounded to `dtype`.
Problem lookupProblem(const Array& volume, const Array& coordinates, std::int64_t levels, std::int64_t radius,
                      DType dtype);

std::unique_ptr<Op> makeOp();

}  // namespace ks::corr_lookup
