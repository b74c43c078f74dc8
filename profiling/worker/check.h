// Decides whether a variant is right, and if not, names the fault. docs/measuring.md lists the audits.
#pragma once

#include "profiling/worker/bound_kernel.h"

namespace ks {

// Neither is zero or -1, which are valid indices. As floats, they read about -4e-16 and 3e38.
inline constexpr std::uint8_t kFirstPoison = 0xA6;
inline constexpr std::uint8_t kSecondPoison = 0x7F;

/// `identical` for the same bits; otherwise whatever the op's own validator says.
Judgement compare(const Op& op, const Problem& problem, const Outputs& expected, const Outputs& actual);

/// A problem with the reference's answer. It remembers its judgements, since a dense one takes a while.
class Validator {
 public:
  /// The op and the problem must outlive it.
  Validator(const Op& op, const Problem& problem, Outputs expected)
      : op(op), problem(problem), expected(std::move(expected)) {}

  /// In the reference's order where that is free, and with placeholders for the outputs that the variant does
  /// not make, and on an edge case for the values that its float16 cannot hold.
  Outputs completed(const BoundKernel& bound, Outputs outputs) const;
  Outputs outputsOf(BoundKernel& bound) const { return completed(bound, bound.outputs()); }
  const Judgement& judge(const Outputs& actual);
  bool accepts(const Outputs& actual) { return isRight(judge(actual).verdict); }

  const Op& op;
  const Problem& problem;
  const Outputs expected;
  /// A kernel that may return float16 is not to blame if an edge case takes the answer past that range.
  /// On the user's own input, it is.
  bool isEdgeCase = false;

 private:
  std::map<std::vector<std::size_t>, Judgement> byHashes_;
};

struct Checked {
  Judgement judgement;
  Outputs outputs;  ///< those that the judgement is of; none if a call could not give any
  double firstCallMs = 0;
  std::optional<bool> repeatable{};
  std::optional<double> secondCallMs{};
};

/// Calls the variant over outputs and a workspace that are poisoned with different bytes, so that what it
/// leaves unwritten, reads before writing or writes out of place is named.
Checked check(Validator& validator, BoundKernel& bound);
Checked check(const Op& op, const Problem& problem, const Outputs& expected, BoundKernel& bound);

/// A write out of bounds, or to an input, since the ports were filled.
std::optional<Judgement> findDamage(const Validator& validator, const BoundKernel& bound);

/// Calls the reference once, over poisoned outputs.
Checked runReference(BoundKernel& bound);

}  // namespace ks
