#include "profiling/worker/user_code/folder_op_sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/core/random.h"
#include "kernels/harness/large_cases.h"
#include "profiling/user_code/op_folder.h"

namespace ks {
namespace {

// These limit a case's largest port. The reference also runs on the CPU in float64, where a model is slow.
constexpr double kMaxEdgeElements = 100'000;
constexpr double kMaxStressElements = 2'000'000;
// A simple kernel does this many operations in seconds. It applies if the spec counts its arithmetic.
constexpr double kMaxLargeOperations = 2e10;

std::vector<const ParamSpec*> sizesOf(const OpSpec& spec) {
  std::vector<const ParamSpec*> sizes;
  for (const auto& param : spec.params) {
    const auto hasIt = [&](const PortSpec& port) { return port.hasAxis(param.name); };
    if (std::ranges::any_of(spec.inputs, hasIt)) sizes.push_back(&param);
  }
  return sizes;
}

std::int64_t allowed(const ParamSpec& param, std::int64_t value) {
  return std::clamp<std::int64_t>(value, std::llround(param.min), std::llround(param.max));
}

// No two sizes are equal, so that a kernel that swaps two axes fails.
Params smallSizes(const OpSpec& spec) {
  constexpr std::array kSizes{5, 7, 3, 6, 4, 2};
  Params params = spec.withDefaults({});
  std::size_t next = 0;
  for (const auto* size : sizesOf(spec))
    params[size->name] = allowed(*size, kSizes.at(next++ % kSizes.size()));
  return params;
}

template <class Measure>
double largestPort(const OpSpec& spec, Measure measure) {
  double largest = 0;
  for (const auto* ports : {&spec.inputs, &spec.outputs}) {
    for (const auto& port : *ports) largest = std::max(largest, measure(port));
  }
  return largest;
}

double largestElements(const OpSpec& spec, const Params& params) {
  return largestPort(spec, [&](const PortSpec& port) { return port.elements(axesOf(params)); });
}

class Variations {
 public:
  explicit Variations(const OpSpec& spec) : spec_(spec), base_(smallSizes(spec)) {}

  void add(const std::string& name, const ParamValue& value, double maxElements = HUGE_VAL) {
    Params params = base_;
    params[name] = value;
    if (largestElements(spec_, params) <= maxElements &&
        std::ranges::count(list, params, &NamedParams::params) == 0)
      list.push_back({fmt::format("{}_{}", name, toString(value)), params});
  }

  void addSizes(std::initializer_list<std::int64_t> values, double maxElements) {
    for (const auto value : values) {
      for (const auto* size : sizesOf(spec_)) add(size->name, allowed(*size, value), maxElements);
    }
  }

  std::vector<NamedParams> list;

 private:
  const OpSpec& spec_;
  Params base_;
};

}  // namespace

Axes axesOf(const Params& params) {
  Axes axes;
  for (const auto& [name, value] : params) {
    if (const auto* length = std::get_if<std::int64_t>(&value)) axes[name] = static_cast<double>(*length);
  }
  return axes;
}

std::vector<NamedParams> edgeParams(const OpSpec& spec) {
  Variations cases(spec);
  cases.addSizes({1, 3}, HUGE_VAL);
  cases.addSizes({33, 64, 1031}, kMaxEdgeElements);
  const auto sizes = sizesOf(spec);
  for (const auto& param : spec.params) {
    if (std::ranges::count(sizes, &param) > 0) continue;
    const ParamValue usual = param.fallback.value_or(std::string());
    for (const auto& choice : param.choices) cases.add(param.name, choice);
    if (const auto* integer = std::get_if<std::int64_t>(&usual)) {
      for (const auto value : {*integer - 1, *integer + 1}) cases.add(param.name, allowed(param, value));
    } else if (const auto* real = std::get_if<double>(&usual)) {
      for (const double value : {*real / 2, *real == 0 ? 0.5 : *real * 1.5})
        cases.add(param.name, std::clamp(value, param.min, param.max));
    }
  }
  return cases.list;
}

std::vector<NamedParams> stressParams(const OpSpec& spec) {
  Variations cases(spec);
  cases.addSizes({2, 31, 255, 257, 1025, 4099}, kMaxStressElements);
  return cases.list;
}

Params randomParams(const OpSpec& spec, std::uint64_t seed) {
  Random random(seed);
  const auto sizes = sizesOf(spec);
  Params params = smallSizes(spec);
  for (const auto* size : sizes) {
    Params wider = params;
    wider[size->name] = allowed(*size, random.integer(1, sizes.size() > 2 ? 20 : 300));
    if (largestElements(spec, wider) <= kMaxStressElements) params = wider;
  }
  return params;
}

std::vector<NamedParams> largeParams(const OpSpec& spec) {
  std::vector<NamedParams> cases;
  const auto sizes = sizesOf(spec);
  Params smallest = smallSizes(spec);
  for (const auto* size : sizes) smallest[size->name] = allowed(*size, 2);
  const auto add = [&](const ParamSpec& size, std::int64_t value, Params params) {
    params[size.name] = value;
    if (allowed(size, value) == value && largestElements(spec, params) <= 0x1p30 &&
        spec.countOperations(axesOf(params)).value_or(0) <= kMaxLargeOperations)
      cases.push_back({fmt::format("{}_{}", size.name, value), params});
  };
  for (const int power : {16, 17, 24}) {
    for (const auto* size : sizes) add(*size, (std::int64_t{1} << power) + kPastTheLimit, smallest);
  }
  if (sizes.empty()) return cases;
  Params one = spec.withDefaults({});
  one.merge(smallSizes(spec));
  one[sizes[0]->name] = std::int64_t{1};
  const double bytes = largestPort(spec, [&](const PortSpec& port) {
    const bool grows = port.hasAxis(sizes[0]->name);
    return grows ? port.elements(axesOf(one)) * static_cast<double>(info(typeOf(port)).size) : 0;
  });
  add(*sizes[0], std::llround(0x1p31 / bytes) + 2, one);
  return cases;
}

}  // namespace ks
