#pragma once

#include "kernels/core/op.h"
#include "kernels/core/random.h"
#include "kernels/harness/sum_error.h"

namespace ks {

class Maps;

/// An op on dense float tensors, whose every variant is validated against float64.
class DenseOp : public Op {
 public:
  bool validatesReference() const final { return true; }
  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override;
  Metrics metrics(const Problem& /*problem*/, const Outputs& /*outputs*/) const override { return {}; }
  /// Every input is read once, and every output is written once.
  std::size_t minTrafficBytes(const Problem& problem) const override;
  /// The maps that `draw` makes.
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override;

  /// The float64 result. Its tolerances include the rounding to each output's dtype.
  const std::vector<Exact>& exactOf(const Problem& problem) const;

 protected:
  /// Computes the float64 result from `inputs`, which are the problem's as float32. The tolerances cover only
  /// the float32 arithmetic. An infinite tolerance accepts any value, as is needed where a kernel may or may
  /// not multiply an infinite input by zero.
  virtual std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const = 0;
  virtual bool addsProducts() const { return true; }
  virtual void draw(Maps& /*maps*/) const {}
};

/// A picture's arrays, and the outputs thinned unless `full`.
StoredArrays keptWithPicture(const Outputs& outputs, Arrays picture, bool full);
/// "output[0, 17, 3]"
std::string placeOf(const std::string& port, const Shape& shape, std::int64_t index);

/// Zeros, in the shape of each output.
std::vector<Exact> blankAnswer(const Problem& problem);

/// The type that the parameter `precision` names.
DType precisionOf(const Params& params);
/// Rounds these float32 inputs to the type, and makes it that of every output.
Problem inPrecision(Problem problem, DType dtype, std::initializer_list<std::size_t> ports);
/// Cycles through the three float dtypes as the seed rises. Seed 1 gives float32.
DType precisionFor(std::uint64_t seed);
/// float16 for a workload whose name ends in fp16, bfloat16 for bf16, and otherwise float32.
DType precisionOfWorkload(const std::string& name);

Array normalArray(Shape shape, Random& random, float deviation = 1);

}  // namespace ks
