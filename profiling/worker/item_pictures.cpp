#include "profiling/worker/item_pictures.h"

#include <algorithm>

#include "kernels/core/precision.h"
#include "profiling/model/batch_items.h"

namespace ks {
namespace {

constexpr std::size_t kMaxItemPictureBytes = 16'000'000;
constexpr std::int64_t kMaxPicturedItems = 128;

struct BatchItem {
  std::int64_t index, count;

  // The first axis may also be the batch's and the next one's together, as that of the points' colours is.
  Array of(const Array& array) const {
    if (!array || array.shape().empty() || array.dim(0) % count != 0) return array;
    Shape shape = array.shape();
    shape[0] /= count;
    const std::size_t bytes = byteCount(array.dtype(), shape);
    return Array::fromBytes(array.dtype(), shape, array.bytes().subspan(index * bytes, bytes));
  }

  std::vector<Array> of(const OpSpec& spec, const std::vector<PortSpec>& ports,
                        std::vector<Array> arrays) const {
    for (std::size_t port = 0; port < arrays.size(); ++port) {
      if (hasItems(spec, ports[port])) arrays[port] = of(arrays[port]);
    }
    return arrays;
  }

  Problem of(const OpSpec& spec, Problem problem) const {
    problem.inputs = of(spec, spec.inputs, problem.inputs);
    for (std::size_t port = 0; port < problem.outputs.size(); ++port) {
      if (!hasItems(spec, spec.outputs[port])) continue;
      problem.outputs[port].shape[0] = 1;
      if (port < problem.exact.size())
        problem.exact[port] = {of(problem.exact[port].values), of(problem.exact[port].tolerances)};
    }
    for (Arrays* arrays : {&problem.context, &problem.stored}) {
      for (auto& [name, array] : *arrays) array = of(array);
    }
    return problem;
  }
};

}  // namespace

Arrays itemPictures(const Op& op, const Problem& problem, const Outputs& expected, const Outputs& actual,
                    const Case& row, bool full) {
  const auto batched =
      std::ranges::find_if(op.spec.outputs, [&](const PortSpec& port) { return hasItems(op.spec, port); });
  const std::int64_t count =
      batched == op.spec.outputs.end() ? 1 : problem.outputs[batched - op.spec.outputs.begin()].shape.at(0);
  Arrays pictures;
  if (count < 2) return pictures;
  std::size_t bytes = 0;
  const auto add = [&](std::int64_t index, const Outputs& outputs, bool ofReference) {
    const BatchItem item{index, count};
    const StoredArrays kept =
        op.keep(item.of(op.spec, problem), widened(item.of(op.spec, op.spec.outputs, outputs)), full);
    for (const auto& [name, array] : kept.view) {
      pictures[itemPrefix(index, ofReference) + name] = array;
      bytes += array.bytes().size();
    }
  };
  for (std::int64_t index = 0;
       index < count && (full || (index < kMaxPicturedItems && bytes < kMaxItemPictureBytes)); ++index)
    add(index, actual, false);
  if (const auto failing = failingItemOf(op.spec, row); failing && *failing < count) {
    add(*failing, actual, false);
    add(*failing, expected, true);
  }
  return pictures;
}

}  // namespace ks
