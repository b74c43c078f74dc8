#pragma once

#include "profiling/worker/python/interpreter.h"

namespace ks {

/// The op of a problem file, or of a call of `kernelscope.check`, as Python has described it in an answer.
/// Python makes its inputs and chooses its edge cases, and the reference gives the shapes of its outputs.
std::unique_ptr<Op> makeProblemOp(const Interpreter& python, const Json& description);

}  // namespace ks
