#pragma once

#include "kernels/core/op.h"
#include "profiling/model/device_id.h"
#include "profiling/user_code/port_roles.h"
#include "profiling/worker/user_code/tolerances.h"

namespace ks {

/// What the ops of a user's have in common: the expected result is what the reference gives for float64
/// inputs. A subclass makes the problems.
class UserOp : public Op {
 public:
  /// `device` is where the reference runs.
  UserOp(OpSpec description, const UserVariant& reference, DeviceId device);

  Problem workload(const std::string& name, const Arrays& sweep) const final;
  bool validatesReference() const final { return true; }
  bool allowsLowerPrecision() const final;
  Judgement validate(const Problem& problem, const Outputs& expected, const Outputs& actual) const override;
  Outputs reordered(const Problem& problem, const Outputs& expected, Outputs actual,
                    const std::vector<std::size_t>& omitted) const final;
  Metrics metrics(const Problem& /*problem*/, const Outputs& /*outputs*/) const override { return {}; }
  std::size_t minTrafficBytes(const Problem& problem) const final;
  StoredArrays keep(const Problem& problem, const Outputs& outputs, bool full) const override;

 protected:
  /// The reference's results, whatever their shapes. Throws what the reference throws.
  Outputs evaluateReference(std::span<const Array> inputs, const Params& params) const;
  const std::vector<Exact>& exactOf(const Problem& problem, const Outputs& expected) const;
  virtual ToleranceRule toleranceFor(const Problem& /*problem*/) const { return {chosenTolerance}; }

  double chosenTolerance = 0;  ///< 0 if the user has given none
  bool readsAll = false;       ///< whether every input counts toward the minimum traffic
  OutputRoles roles;

 private:
  Judgement judgeLengths(const Problem& problem, const Outputs& expected, const Outputs& actual) const;
  Outputs inFloat64(const Problem& problem, const Outputs& expected) const;
  Judgement judgePort(std::size_t port, const Exact& exact, const Array& expected, const Array& actual) const;
  const char* trivialOutputThatPasses(std::size_t port, const Exact& exact, const Array& expected) const;

  DeviceId device_;
};

}  // namespace ks
