#pragma once

#include "kernels/harness/dense/dense_op.h"

namespace ks::ms_deform_attn {

class AttentionOp : public DenseOp {
 public:
  Params resolve(const Arrays& input, Params params) const override;
  Axes axesOf(const Arrays& input, const Params& params) const override;
  Problem problem(const Arrays& input, const Params& params) const override;
  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  Problem workload(const std::string& name, const Arrays& sweep) const override;
  std::size_t minTrafficBytes(const Problem& problem) const override;
  Metrics metrics(const Problem& problem, const Outputs& outputs) const override;
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override;
  std::vector<TestCase> edgeCases() const override;
  std::vector<TestCase> stressCases() const override;
  std::vector<LargeCase> largeCases() const override;
  Problem randomCase(std::uint64_t seed) const override;

 protected:
  std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const override;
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
StoredArrays keepCaptured(const Problem& problem, const Outputs& outputs, bool full);

/// Of the value, in rows that no sample reads.
std::size_t unreadBytes(std::span<const Array> ports);

/// A problem of these sizes, with the value, locations and weights still zero.
Problem blankProblem(const Sizes& sizes);

}  // namespace ks::ms_deform_attn
