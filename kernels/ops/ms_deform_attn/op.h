#pragma once

#include "kernels/api/op.h"

namespace ks::ms_deform_attn {

class AttentionOp : public Op {
 public:
  Params resolve(const Arrays& input, Params params) const override;
  Problem problem(const Arrays& input, const Params& params) const override;
  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  Problem workload(const std::string& name, const Arrays& sweep) const override;
  Judgement judge(const Problem& problem, const Outputs& expected, const Outputs& actual) const override;
  Metrics metrics(const Problem& problem, const Outputs& outputs) const override;
  Kept keep(const Problem& problem, const Outputs& outputs, bool full) const override;
  std::vector<TestCase> awkwardCases() const override;
  Problem randomCase(std::uint64_t seed) const override;
};

std::unique_ptr<Op> makeOp();

enum Port : std::uint8_t { kValue, kShapes, kLocations, kWeights };

struct Level {
  std::int64_t height, width;
};

struct Sizes {
  std::int64_t batch, queries, heads, channels, points;
  std::vector<Level> levels;
};

/// For a problem that is not on a pair.
Kept keepCaptured(const Problem& problem, const Outputs& outputs, bool full);

/// A problem of these sizes, with the value, locations and weights still zero.
Problem blankProblem(const Sizes& sizes);

}  // namespace ks::ms_deform_attn
