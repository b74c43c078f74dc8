// The host memory that it takes to check and time a problem, estimated before any of it is allocated.
#pragma once

#include "kernels/core/op.h"

namespace ks {

double hostBytesFor(const Op& op, const Axes& axes);

/// These throw InputError, with the amount needed, if the machine has less.
void requireMemoryFor(const Op& op, const Axes& axes);
void requireMemoryFor(const Op& op, double inputElements, double outputElements);
void requireMemoryFor(const Op& op, const Problem& problem);

}  // namespace ks
