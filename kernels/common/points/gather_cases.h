// Seeded indices for the shared test suite of the ops that gather rows, or add to them.
#pragma once

#include "kernels/api/op.h"

namespace ks {

struct GatherCase {
  std::string name;
  Array indices;  ///< [B,S,K], with runs of one index, some -1, and a few that are no point's
  std::int64_t count;
  std::int64_t channels;
};

/// `width` is K, or 0 for any. Those whose names begin with "few_" are for racecheck.
std::vector<GatherCase> awkwardGathers(std::int64_t width);
GatherCase randomGather(std::uint64_t seed, std::int64_t width);

}  // namespace ks
