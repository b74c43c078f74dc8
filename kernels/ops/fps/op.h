#pragma once

#include "kernels/ops/cloud_op.h"

namespace ks::fps {

class FpsOp : public CloudOp {
 public:
  FpsOp() { defaultPairs = 600'000'000; }

  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override;
  Metrics metrics(const Problem& problem, const Outputs& outputs) const override;
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override;
  std::vector<TestCase> edgeCases() const override;
  std::vector<TestCase> stressCases() const override;
  std::vector<LargeCase> largeCases() const override;
  Problem randomCase(std::uint64_t seed) const override;

 protected:
  Problem problemOn(const Batch& clouds, const Params& params) const override;
  void checkParams(const Params& params) const override;
};

std::unique_ptr<Op> makeOp();

Problem makeProblem(const Array& clouds, std::int64_t samples, std::int64_t start = 0,
                    DType indexType = DType::Int64);

}  // namespace ks::fps
