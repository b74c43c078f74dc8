#include "kernels/harness/dense/dense_op.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "kernels/common/launcher.h"
#include "kernels/core/precision.h"
#include "kernels/harness/dense/maps.h"
#include "kernels/harness/error_tally.h"

namespace ks {
namespace {

// With this limit and those of the maps, a run of four variants packs to under 15 MB.
constexpr std::int64_t kMaxKeptElements = 100'000;

// A sum with a larger tolerance has terms so large that float32 may overflow on the way to it.
constexpr float kLargestOfSums = 1e28F;

}  // namespace

std::string placeOf(const std::string& port, const Shape& shape, std::int64_t index) {
  Shape place(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) place[axis] = index % shape[axis];
  return port + toString(place);
}

const std::vector<Exact>& DenseOp::exactOf(const Problem& problem) const {
  if (!problem.exact.empty()) return problem.exact;
  problem.exact = solve(problem, widened(problem.inputs));
  for (std::size_t port = 0; port < problem.exact.size(); ++port) {
    const DType dtype = problem.outputs[port].dtype;
    const double largest = largestOf(dtype);
    auto* tolerance = problem.exact[port].tolerances.data<float>();
    for (const double value : problem.exact[port].values.values<double>()) {
      // Where the result may not be representable in the output's dtype, any value is accepted.
      const double size = std::abs(value) + *tolerance;
      const bool holds = std::abs(value) <= largest && (*tolerance <= kLargestOfSums || !addsProducts());
      *tolerance = holds ? static_cast<float>(*tolerance + roundingOf(size, dtype))
                         : std::numeric_limits<float>::infinity();
      ++tolerance;
    }
  }
  return problem.exact;
}

Judgement DenseOp::validate(const Problem& problem, const Outputs& /*expected*/,
                            const Outputs& actual) const {
  Judgement worst;
  double worstShare = -1;
  std::int64_t unchecked = 0;
  std::int64_t all = 0;
  for (std::size_t port = 0; port < actual.size(); ++port) {
    const Exact& exact = exactOf(problem)[port];
    const Array values = widened(actual[port]);
    const std::string& name = spec.outputs[port].name;
    ErrorTally tally(name, exact.values, values);
    std::int64_t index = 0;
    for (const float tolerance : exact.tolerances.values<float>()) tally.add(index++, tolerance);
    unchecked += tally.unchecked();
    all += values.size();
    const double share = tally.unchecked() == values.size() ? -0.5 : tally.worstShare();
    if (share <= worstShare) continue;
    worstShare = share;
    worst = tally.judgement([&](std::int64_t element) { return placeOf(name, values.shape(), element); });
  }
  if (unchecked > 0)
    worst.reason +=
        fmt::format("; {} of {} values overflow or come from inputs that are not finite, and are not checked",
                    unchecked, all);
  return worst;
}

std::size_t DenseOp::minTrafficBytes(const Problem& problem) const {
  return problem.inputBytes() + problem.outputBytes();
}

StoredArrays DenseOp::keep(const Problem& problem, const Outputs& outputs, bool full) const {
  Maps maps(spec, problem, outputs, exactOf(problem));
  draw(maps);
  return keptWithPicture(outputs, maps.store(full), full);
}

StoredArrays keptWithPicture(const Outputs& outputs, Arrays picture, bool full) {
  StoredArrays kept{.outputs = outputs, .view = std::move(picture)};
  std::int64_t elements = 0;
  for (const auto& output : outputs) elements += output.size();
  if (full || elements <= kMaxKeptElements) return kept;
  for (auto& output : kept.outputs) {
    const auto stride = output.size() <= kMaxSmallOutput ? 1 : divideUp(elements, kMaxKeptElements);
    kept.strides.push_back(stride);
    if (stride > 1)
      output =
          output.reshaped({1, output.size()}).everyNthRow(stride).reshaped({divideUp(output.size(), stride)});
  }
  return kept;
}

std::vector<Exact> blankAnswer(const Problem& problem) {
  std::vector<Exact> answer;
  answer.reserve(problem.outputs.size());
  for (const auto& output : problem.outputs)
    answer.push_back({Array(DType::Float64, output.shape), Array(DType::Float32, output.shape)});
  return answer;
}

DType precisionOf(const Params& params) { return parseDType(toString(params.at("precision"))); }

Problem inPrecision(Problem problem, DType dtype, std::initializer_list<std::size_t> ports) {
  for (const std::size_t port : ports) problem.inputs[port] = narrowed(problem.inputs[port], dtype);
  for (auto& output : problem.outputs) output.dtype = dtype;
  problem.params["precision"] = std::string(info(dtype).name);
  return problem;
}

DType precisionFor(std::uint64_t seed) {
  return std::array{DType::BFloat16, DType::Float32, DType::Float16}[seed % 3];
}

DType precisionOfWorkload(const std::string& name) {
  if (name.ends_with("fp16")) return DType::Float16;
  return name.ends_with("bf16") ? DType::BFloat16 : DType::Float32;
}

Array normalArray(Shape shape, Random& random, float deviation) {
  Array array(DType::Float32, std::move(shape));
  std::generate_n(array.data<float>(), array.size(), [&] { return deviation * random.normal(); });
  return array;
}

}  // namespace ks
