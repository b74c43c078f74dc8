#include "kernels/core/footprint.h"

#include <algorithm>

#include "kernels/core/memory.h"

namespace ks {
namespace {

// The bytes for each element are a little above what the peak resident set shows. An input is held by the
// problem, the device and the check that it is unchanged, and a cloud also by its search tree and its map to
// the file's rows. An output is held for the device, the reference and each checked call, and in float64 with
// a tolerance if the op is validated against that. The audit of a user's kernel for cached answers makes a
// second problem.
double bytesFor(const Op& op, double inputElements, double outputElements) {
  const double bytes = ((op.spec.input == "cloud" ? 36 : 14) * inputElements) +
                       ((op.validatesReference() ? 36 : 28) * outputElements);
  const auto isShipped = [&](const auto& variant) { return op.spec.shipsInPyTorch(variant.first); };
  return std::ranges::all_of(op.userVariants, isShipped) ? bytes : 1.75 * bytes;
}

}  // namespace

double hostBytesFor(const Op& op, const Axes& axes) {
  const auto elementsOf = [&](const std::vector<PortSpec>& ports) {
    double sum = 0;
    for (const auto& port : ports) sum += port.elements(axes);
    return sum;
  };
  return bytesFor(op, elementsOf(op.spec.inputs), elementsOf(op.spec.outputs));
}

void requireMemoryFor(const Op& op, const Axes& axes) {
  requireMemory(hostBytesFor(op, axes), op.spec.name + " at this size");
}

void requireMemoryFor(const Op& op, double inputElements, double outputElements) {
  requireMemory(bytesFor(op, inputElements, outputElements), op.spec.name + " at this size");
}

void requireMemoryFor(const Op& op, const Problem& problem) {
  double inputs = 0;
  double outputs = 0;
  for (const Array& input : problem.inputs) inputs += input ? static_cast<double>(input.size()) : 0;
  for (const auto& output : problem.outputs)
    outputs += static_cast<double>(byteCount(DType::UInt8, output.shape));
  requireMemory(bytesFor(op, inputs, outputs), op.spec.name + " on these tensors");
}

}  // namespace ks
