// Seeded indices for the edge cases of the ops that gather rows, or add to them.
#pragma once

#include "kernels/core/op.h"

namespace ks {

struct GatherCase {
  std::string name;
  Array indices;  ///< [B,S,K], with runs of one index, some -1, and a few that are no point's
  std::int64_t count;
  std::int64_t channels;
};

/// `width` is K, or 0 for any.
std::vector<GatherCase> edgeGathers(std::int64_t width);
/// Those whose names begin with "few_" are for racecheck.
std::vector<GatherCase> stressGathers(std::int64_t width);
/// Clouds on both sides of the sizes at which 4, 2 and 1 channels of all points fit in 48 KB of shared
/// memory.
std::vector<GatherCase> longPlaneGathers(std::int64_t width);
std::vector<LargeCase> largeGathers(std::int64_t width,
                                    const std::function<Problem(const GatherCase&)>& problemOf);
GatherCase randomGather(std::uint64_t seed, std::int64_t width);

}  // namespace ks
