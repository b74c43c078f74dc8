// The parameters of the edge cases of a user's op, chosen from its spec alone.
#pragma once

#include "kernels/core/spec.h"

namespace ks {

struct NamedParams {
  std::string name;
  Params params;
};

/// Each size in turn at 1, odd, and past a warp and a block, and each other parameter off its default.
std::vector<NamedParams> edgeParams(const OpSpec& spec);
/// Each size on both sides of more powers of two.
std::vector<NamedParams> stressParams(const OpSpec& spec);
Params randomParams(const OpSpec& spec, std::uint64_t seed);
/// Each size past 2^16, 2^17 and 2^24, and one that takes a port past 2^31 bytes, where the spec allows them.
std::vector<NamedParams> largeParams(const OpSpec& spec);

/// The parameters that are integers, as the lengths of the axes that are named after them.
Axes axesOf(const Params& params);

}  // namespace ks
