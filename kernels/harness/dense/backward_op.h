#pragma once

#include "kernels/harness/dense/dense_op.h"

namespace ks {

/// The backward pass of another op, whose problems it borrows. Its first input is the gradient of that op's
/// output, and the rest are that op's inputs, unless it overrides `backwardOf`.
class BackwardOp : public DenseOp {
 public:
  /// The outputs are the gradients of the forward op's inputs at `differentiable`.
  BackwardOp(std::unique_ptr<Op> forward, std::vector<std::size_t> differentiable)
      : forward_(std::move(forward)), differentiable_(std::move(differentiable)) {}

  Params resolve(const Arrays& input, Params params) const override;
  Axes axesOf(const Arrays& input, const Params& params) const override;
  /// The incoming gradient is the forward op's output, which is the gradient of the loss ||output||^2 / 2.
  Problem problem(const Arrays& input, const Params& params) const override;
  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override;
  /// In these problems the incoming gradient is seeded noise.
  Problem workload(const std::string& name, const Arrays& sweep) const override;
  std::vector<TestCase> edgeCases() const override;
  std::vector<TestCase> stressCases() const override;
  std::vector<LargeCase> largeCases() const override;
  Problem randomCase(std::uint64_t seed) const override;

 protected:
  /// `gradient` is float32.
  virtual Problem backwardOf(const Problem& forward, const Array& gradient) const;
  /// The result is widened to float32.
  Array outputOf(const Problem& forward) const;
  /// The forward op's edge case of that name, with this gradient and these known answers.
  TestCase knownCase(const std::string& name, const std::vector<float>& gradient,
                     const std::vector<std::vector<float>>& answers) const;

  std::unique_ptr<Op> forward_;

 private:
  Problem withNoise(const Problem& forward) const;
  std::vector<TestCase> withNoise(const std::vector<TestCase>& forwards) const;

  std::vector<std::size_t> differentiable_;
};

}  // namespace ks
