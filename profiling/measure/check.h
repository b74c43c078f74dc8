// Decides whether a variant is right.
#pragma once

#include "profiling/measure/trial.h"

namespace ks {

struct Checked {
  Judgement judgement;
  Outputs outputs;  ///< those that the judgement is of
  double firstCallMs = 0;
};

/// `identical` for the same bits; otherwise whatever the op's own judge says.
Judgement compare(const Op& op, const Problem& problem, const Outputs& expected, const Outputs& actual);

/// Calls the variant twice, over outputs and a workspace that are poisoned with different bytes, so that
/// what it leaves unwritten, or reads before writing, is named.
Checked check(const Op& op, const Problem& problem, const Outputs& expected, Trial& trial);

/// Calls the reference once, over poisoned outputs.
Checked runReference(Trial& trial);

}  // namespace ks
