#include "profiling/worker/repeated_batch.h"

#include <fmt/format.h>

#include <algorithm>

namespace ks {
namespace {

// Of the outputs, fetched from the device at a time.
constexpr std::int64_t kBlockBytes = 64 << 20;

Ports::Copies copiesOfPorts(const OpSpec& spec, std::int64_t copies) {
  const auto of = [&](const std::vector<PortSpec>& ports) {
    std::vector<std::int64_t> counts;
    counts.reserve(ports.size());
    for (const auto& port : ports) counts.push_back(port.isBatched() ? copies : 1);
    return counts;
  };
  return {of(spec.inputs), of(spec.outputs)};
}

// One copy's share of a float32 sum over the whole batch.
Array shareOf(const Array& sums, std::int64_t copies) {
  std::vector<float> shares;
  for (const float sum : sums.values<float>())
    shares.push_back(static_cast<float>(sum / static_cast<double>(copies)));
  return Array::of(sums.shape(), shares);
}

Judgement judgeCopies(Validator& validator, const BoundKernel& bound, const Ports::Copies& counts,
                      std::int64_t copies) {
  const auto& types = validator.problem.outputs;
  const auto block = std::max<std::int64_t>(kBlockBytes / validator.problem.outputBytes(), 1);
  Judgement judgement;
  for (std::int64_t first = 0; first < copies; first += block) {
    const auto count = std::min(block, copies - first);
    const Outputs fetched = bound.ports().download(validator.problem, first, count);
    for (std::int64_t copy = 0; copy < count; ++copy) {
      Outputs outputs;
      for (std::size_t port = 0; port < types.size(); ++port) {
        const auto& [dtype, shape] = types[port];
        const auto bytes = byteCount(dtype, shape);
        outputs.push_back(
            counts.outputs[port] == 1
                ? shareOf(fetched[port], copies)
                : Array::fromBytes(dtype, shape, fetched[port].bytes().subspan(copy * bytes, bytes)));
      }
      judgement = validator.judge(validator.completed(bound, outputs));
      if (isRight(judgement.verdict)) continue;
      const auto items = types[0].shape[0];
      judgement.reason = fmt::format("of {} batch items, counting from item {}, {}", copies * items,
                                     (first + copy) * items, judgement.reason);
      return judgement;
    }
  }
  return judgement;
}

}  // namespace

// The larger ports are those within a factor of 1.5 of the largest.
std::int64_t copiesFor(const OpSpec& spec, const Problem& problem, const LargeCase& edge) {
  if (!edge.repeatsBatch()) return 1;
  if (edge.minItems > 0) return (edge.minItems / problem.outputs[0].shape[0]) + 1;
  const auto counts = copiesOfPorts(spec, 2);
  std::vector<std::int64_t> sizes;
  for (std::size_t port = 0; port < problem.inputs.size(); ++port) {
    if (counts.inputs[port] > 1) sizes.push_back(std::ssize(problem.inputs[port].bytes()));
  }
  for (const auto& [dtype, shape] : problem.outputs) sizes.push_back(byteCount(dtype, shape));
  std::erase_if(sizes,
                [largest = std::ranges::max(sizes)](std::int64_t size) { return 3 * size < 2 * largest; });
  // The last copy lies wholly past the limit.
  return (edge.minBytes / std::ranges::min(sizes)) + 2;
}

Judgement checkRepeated(Setup& setup, std::int64_t copies, const std::string& variant, DeviceId deviceId) {
  Device& device = setup.machine.device(deviceId);
  Validator& validator = setup.validator();
  const auto counts = copiesOfPorts(setup.op.spec, copies);
  // libtorch's ops make their own results, and temporaries besides.
  const auto own = setup.op.userVariants.find(variant);
  const bool usesTorch =
      (own != setup.op.userVariants.end() && own->second.torchCallable) || !setup.op.spec.stages.empty();
  const auto bytes = copies * (setup.problem.inputBytes() + setup.problem.outputBytes());
  device.requireFreeMemory(usesTorch ? 4 * bytes : bytes + (bytes / 8));
  const auto ports = std::make_shared<const Ports>(setup.problem, device, counts);
  ports->fillOutputs(kFirstPoison);  // on the CPU, pages count as used only once they are touched
  BoundKernel bound(setup.op, variant, setup.problem, device, setup.machine.activity, ports);
  const Outputs first = validator.completed(bound, runReference(bound).outputs);
  if (auto damage = findDamage(validator, bound)) return *damage;
  return copies == 1 ? validator.judge(first) : judgeCopies(validator, bound, counts, copies);
}

}  // namespace ks
