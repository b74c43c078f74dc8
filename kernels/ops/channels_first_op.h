// An op whose features have their channels first, made from the same op with its channels last. Only the
// kernels and the reference differ: inputs, edge cases, validation and pictures are transposed on the host.
#pragma once

#include "kernels/core/op.h"

namespace ks {

enum class ChannelsTo : std::uint8_t { First, Last };

/// [B,...,C] as [B,C,...], or the reverse.
Array moved(const Array& array, ChannelsTo where);
/// These move the channels of the first input and the first output.
Problem moved(Problem problem, ChannelsTo where);
Outputs moved(Outputs outputs, ChannelsTo where);
/// From the channels last to the channels first.
std::vector<TestCase> withChannelsFirst(std::vector<TestCase> cases);
std::vector<LargeCase> withChannelsFirst(std::vector<LargeCase> cases);
/// Renumbers the mismatches, which were found with the channels last, for an output [B,C,...] of this shape.
Judgement withChannelsFirst(Judgement judgement, const Shape& shape);

/// @tparam Base The op with its channels last.
template <class Base>
class ChannelsFirstOp : public Base {
 public:
  using Base::Base;

  Problem problem(const Arrays& input, const Params& params) const override {
    return moved(Base::problem(input, params), ChannelsTo::First);
  }
  Problem workload(const std::string& name, const Arrays& sweep) const override {
    return moved(Base::workload(name, sweep), ChannelsTo::First);
  }
  Problem captured(const std::vector<Array>& ports, const Arrays& tensors,
                   const Params& params) const override {
    return moved(Base::captured(moved(ports, ChannelsTo::Last), tensors, params), ChannelsTo::First);
  }

  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override {
    return withChannelsFirst(
        Base::validate(moved(problem, ChannelsTo::Last), moved(expected, ChannelsTo::Last),
                       moved(actual, ChannelsTo::Last)),
        actual[0].shape());
  }
  /// No base op has a metric that reads its outputs.
  Metrics metrics(const Problem& problem, const Outputs& /*outputs*/) const override {
    return Base::metrics(moved(problem, ChannelsTo::Last), {});
  }
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override {
    StoredArrays kept = Base::keep(moved(problem, ChannelsTo::Last), moved(outputs, ChannelsTo::Last), full);
    kept.outputs = moved(kept.outputs, ChannelsTo::First);
    return kept;
  }

  std::vector<TestCase> edgeCases() const override { return withChannelsFirst(Base::edgeCases()); }
  std::vector<TestCase> stressCases() const override { return withChannelsFirst(Base::stressCases()); }
  std::vector<LargeCase> largeCases() const override { return withChannelsFirst(Base::largeCases()); }
  Problem randomCase(std::uint64_t seed) const override {
    return moved(Base::randomCase(seed), ChannelsTo::First);
  }
};

}  // namespace ks
