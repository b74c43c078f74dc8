// The layer's ports, and its part in libtorch.
//
// The MLP's three layers are matrices [inputs + 1, outputs], whose last row is the bias, each followed by
// ReLU. Its inputs are a neighbour's centred coordinates, then its features. A centre that a short cloud
// lacks is all zeros, and so are its features.
#pragma once

#include <cstdint>

#include "kernels/include/kernelscope.h"

namespace ks::set_abstraction {

enum Input : std::uint8_t { kPoints, kFeatures, kLengths, kFirstLayer, kSecondLayer, kThirdLayer };
enum Output : std::uint8_t { kPooled, kCentres };
enum Param : std::uint8_t { kRadius, kNeighbours };

/// The MLP and the maximum over neighbours. `features` may be absent; `picks` is [B,S,1].
KsStatus pool(const KsCall& call, const KsTensor& coordinates, const KsTensor& features,
              const KsTensor& picks);

}  // namespace ks::set_abstraction
