#pragma once

#include "kernels/ops/cloud_op.h"

namespace ks::scatter {

/// All but the problem of a backward pass, whose context must hold the "clouds" that its result is for.
class ScatterOp : public CloudOp {
 public:
  /// Interpolation's pass is `weighted`, and grouping's is not.
  explicit ScatterOp(bool weighted);

  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override;
  Metrics metrics(const Problem& problem, const Outputs& outputs) const override;
  std::size_t minTrafficBytes(const Problem& problem) const override;
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override;
  std::vector<TestCase> edgeCases() const override;
  std::vector<TestCase> stressCases() const override;
  std::vector<LargeCase> largeCases() const override;
  std::optional<Problem> withExactSums(const Problem& problem) const override;
  Problem randomCase(std::uint64_t seed) const override;

 private:
  bool weighted_;
};

/// Over a seeded gradient. `weights` is absent for grouping.
Problem makeProblem(const Array& indices, const Array& weights, std::int64_t count, std::int64_t channels);

}  // namespace ks::scatter
