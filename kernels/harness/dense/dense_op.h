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
  /// Every port, once.
  std::size_t minTrafficBytes(const Problem& problem) const override;
  /// The maps that `draw` makes.
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override;

  /// The answer, whose tolerances include the rounding to each output's type.
  const std::vector<Exact>& exactOf(const Problem& problem) const;

 protected:
  /// `inputs` are the problem's, widened. The tolerances are for the float32 arithmetic alone. One that is
  /// not finite allows anything, as where zero may be multiplied by an input that is not finite.
  virtual std::vector<Exact> solve(const Problem& problem, const std::vector<Array>& inputs) const = 0;
  virtual bool addsProducts() const { return true; }
  virtual void draw(Maps& /*maps*/) const {}
};

/// The maps, and the outputs thinned unless `full`.
StoredArrays keptWithMaps(const Outputs& outputs, const Maps& maps, bool full);
/// "output[0, 17, 3]"
std::string placeOf(const std::string& port, const Shape& shape, std::int64_t index);

/// Zeros, in the shape of each output.
std::vector<Exact> blankAnswer(const Problem& problem);

/// The type that the parameter `precision` names.
DType precisionOf(const Params& params);
/// Rounds these float32 inputs to the type, and makes it that of every output.
Problem inPrecision(Problem problem, DType dtype, std::initializer_list<std::size_t> ports);
/// Each type in turn as the seed rises, float32 at seed 1.
DType precisionFor(std::uint64_t seed);
/// float16 for a workload whose name ends in fp16, bfloat16 for bf16, and otherwise float32.
DType precisionOfWorkload(const std::string& name);

Array normalArray(Shape shape, Random& random, float deviation = 1);

}  // namespace ks
