// The gather, the MLP and the maximum of the set abstraction layer in one CUDA kernel, which never stores
// the grouped tensor or an activation in global memory.
#pragma once

#include "kernels/common/launcher.h"

namespace ks::set_abstraction {

/// What sampling and the ball query found, as int32.
struct Balls {
  const KsTensor& picks;    ///< [B,S,1]; negative where a short cloud has no centre
  const KsTensor& indices;  ///< [B,S,K]
  const KsTensor& counts;   ///< [B,S]
};

struct FusedMlp {
  /// Whether the kernel can serve this call of the layer on the current GPU.
  bool (*covers)(const KsCall& call);
  std::size_t (*workspaceSize)(const KsCall& call);
  /// Writes the output `pooled`. The output `centres` must have been written.
  KsStatus (*pool)(const KsCall& call, const Balls& balls, void* workspace);
};

extern const FusedMlp kFusedMlp;

}  // namespace ks::set_abstraction
