// Each op as its definition reads, in float64, differentiated by libtorch's autograd.
#pragma once

#include <string>

#include "kernels/include/kernelscope.h"

namespace ks::test {

/// `call` is one of the backward op named, on the CPU, with float64 outputs.
void differentiateByAutograd(const std::string& op, const KsCall& call);

}  // namespace ks::test
