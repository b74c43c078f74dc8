#pragma once

#include "kernels/core/op.h"
#include "kernels/ops/bias_act/launchers.h"

namespace ks {
class Maps;
}

namespace ks::bias_act {

std::unique_ptr<Op> makeOp();

Activation activationOf(const Params& params);

/// The first output as a map, and its error against x + bias. `portOfX` is followed by the bias's.
void drawByInput(Maps& maps, const std::string& name, std::size_t portOfX);

}  // namespace ks::bias_act
