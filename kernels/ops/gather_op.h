#pragma once

#include "kernels/harness/points/gather_cases.h"
#include "kernels/ops/cloud_op.h"

namespace ks {

/// A gather of `features` [B,N,C] at given `indices`, less its kernels and its problem on a cloud. That
/// problem's context must hold the "clouds" that the features belong to, and the "centres" of the result's
/// rows.
class GatherOp : public CloudOp {
 public:
  /// If it is `weighted`, each row of the result is a sum of three points by the input `weights`.
  explicit GatherOp(bool weighted) : weighted_(weighted) {}

  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override;
  Metrics metrics(const Problem& /*problem*/, const Outputs& /*outputs*/) const override { return {}; }
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override;
  std::vector<TestCase> edgeCases() const override;
  std::vector<TestCase> stressCases() const override;
  std::vector<LargeCase> largeCases() const override;
  Problem randomCase(std::uint64_t seed) const override;

 protected:
  /// `weights` is absent unless the op is weighted.
  static Problem gatherProblem(const Array& features, const Array& indices, const Array& weights = {});

 private:
  Problem withNoise(const GatherCase& gather) const;
  std::vector<TestCase> withNoise(const std::vector<GatherCase>& gathers) const;
  std::int64_t width() const { return weighted_ ? 3 : 0; }

  bool weighted_;
};

}  // namespace ks
