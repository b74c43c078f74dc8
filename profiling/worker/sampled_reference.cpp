#include "profiling/worker/sampled_reference.h"

#include <algorithm>

#include "kernels/core/error.h"

namespace ks {

bool outgrowsReference(const OpSpec& spec, const Problem& problem, DeviceId referenceDevice) {
  if (!spec.exact || spec.inputs.size() < 2 || spec.inputs[1].name != "queries") return false;
  // On a CPU, the limit is just above a KITTI sweep that is searched against itself.
  const double maxPairs = referenceDevice.isGpu() ? 1e11 : 1.5e10;
  const Array& points = problem.inputs[0];
  return static_cast<double>(points.dim(0) * points.dim(1)) * static_cast<double>(problem.inputs[1].dim(1)) >
         maxPairs;
}

Outputs answerCheckedOnSample(Setup& setup) {
  constexpr std::int64_t kQueries = 1024;
  Problem sample = setup.problem;
  const auto stride = std::max<std::int64_t>(sample.inputs[1].dim(1) / kQueries, 1);
  sample.inputs[1] = sample.inputs[1].everyNthRow(stride);
  for (OutputType& output : sample.outputs) output.shape[1] = sample.inputs[1].dim(1);
  Setup small(setup.machine, setup.op, std::move(sample), setup.referenceDevice);
  const Outputs& expected = small.validator().expected;

  Outputs answer = runReference(*setup.bind("cpu", DeviceId::cpu())).outputs;
  for (std::size_t port = 0; port < answer.size(); ++port) {
    if (answer[port].everyNthRow(stride) != expected[port])
      throw KernelError(
          "the cpu variant, which stands in for the reference at this size, differs from it on a sample of "
          "the queries");
  }
  return answer;
}

}  // namespace ks
