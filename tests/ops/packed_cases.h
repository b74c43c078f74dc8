// Calls of the launchers for packed batches, each with the answer that the padded ops give cloud by cloud.
#pragma once

#include "kernels/core/op.h"

namespace ks::test {

struct PackedCase {
  std::string name;
  std::string launcher;
  Problem problem;  ///< only its inputs and outputs
  std::vector<KsParam> params;
  /// An edge list fills only the start of its output.
  Outputs expected;
};

/// The outputs of the op of that name.
using PaddedAnswer = std::function<Outputs(const std::string&, const Problem&)>;

std::vector<PackedCase> packedCases(const PaddedAnswer& answer);

}  // namespace ks::test
