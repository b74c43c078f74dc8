// The ports of the set abstraction layer, and the part of it that runs in libtorch.
//
// Each of the MLP's three layers is a matrix [inputs + 1, outputs] whose last row is the bias, followed by a
// ReLU. The MLP's inputs are a neighbour's centred coordinates and then its features. Where a short cloud has
// too few points for a centre, that centre and its features are zeros.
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
