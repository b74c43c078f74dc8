#include "kernels/core/captured.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernels/core/error.h"
#include "kernels/core/precision.h"

namespace ks {
namespace {

struct Extent {
  std::int64_t size;
  std::string port;  ///< the first that had it
};

Array typedFor(const PortSpec& port, const Array& array) {
  if (port.accepts(array.dtype())) return array;
  const bool acceptsHalf = port.accepts(DType::Float16) || port.accepts(DType::BFloat16);
  if (array.dtype() == DType::Float32 && acceptsHalf) return array;  // the op rounds it
  if (array.dtype() == DType::Int32 && port.accepts(DType::Int64)) return castTo(array, DType::Int64);
  // The readers give floats as float32, and small integers as int64.
  if (array.dtype() == DType::Float32 && port.accepts(DType::Float64)) return castTo(array, DType::Float64);
  if (const DType small = port.dtypes[0];
      array.dtype() == DType::Int64 && (small == DType::UInt8 || small == DType::UInt16))
    return castTo(array, small);
  if (array.dtype() == DType::Int64 && port.accepts(DType::Int32)) {
    const auto values = array.values<std::int64_t>();
    if (!std::ranges::all_of(values, [](std::int64_t value) { return std::in_range<std::int32_t>(value); }))
      throw InputError(fmt::format("'{}' has numbers that do not fit int32", port.name));
    return castTo(array, DType::Int32);
  }
  throw InputError(
      fmt::format("'{}' is {}, and must be {}", port.name, info(array.dtype()).name, port.notation()));
}

// Checks the fixed and the named axes. The op checks the derived ones.
Array fitted(const PortSpec& port, const Array& array, std::map<std::string, Extent>& extents) {
  const auto& axes = port.axes;
  Shape shape = array.shape();
  if (shape.size() + 1 == axes.size() && port.isBatched()) shape.insert(shape.begin(), 1);
  const std::string found = fmt::format("'{}' has the shape {}", port.name, toString(array.shape()));
  if (shape.size() != axes.size() || array.size() == 0)
    throw InputError(fmt::format("{}, and must be {}, with no empty axis", found, port.notation()));
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Axis& axis = axes[i];
    if (axis.isFixed()) {
      if (shape[i] != axis.length)
        throw InputError(fmt::format("{}, and must be {}", found, port.notation()));
    } else if (axis.isNamed()) {
      const auto& [size, first] = extents.try_emplace(axis.name, Extent{shape[i], port.name}).first->second;
      if (size != shape[i])
        throw InputError(fmt::format("{} and must be {}, but {} is {} in '{}'", found, port.notation(),
                                     axis.name, size, first));
    }
  }
  return typedFor(port, array.reshaped(shape));
}

// A file's bytes are read as int64.
std::string textOf(const Array& array) {
  constexpr std::size_t kLongest = 64;
  std::string text;
  for (const std::int64_t code :
       array.values<std::int64_t>().first(std::min<std::size_t>(array.size(), kLongest)))
    text += code >= ' ' && code <= '~' ? static_cast<char>(code) : '?';
  return text;
}

std::string onlyValue(const Array& array) {
  if (array.dtype() == DType::Float32) return fmt::format("{}", array.values<float>()[0]);
  return std::to_string(array.dtype() == DType::Int32 ? array.values<std::int32_t>()[0]
                                                      : array.values<std::int64_t>()[0]);
}

}  // namespace

Params paramsAmong(const Arrays& tensors, const OpSpec& spec, const Params& given) {
  Params params;
  for (const auto& param : spec.params) {
    const auto found = tensors.find(param.name);
    const bool isPort = std::ranges::count(spec.inputs, param.name, &PortSpec::name) > 0;
    if (found == tensors.end() || isPort || given.contains(param.name)) continue;
    const Array& array = found->second;
    if (param.type == ParamSpec::Type::Choice && array.dtype() == DType::Int64) {
      params.emplace(param.name, param.parse(textOf(array)));
    } else if (array.size() == 1) {
      params.emplace(param.name, param.parse(onlyValue(array)));
    }
  }
  return params;
}

Problem capturedProblem(const Op& op, const Arrays& tensors, Params params, Inapplicable inapplicable) {
  std::map<std::string, Extent> extents;
  std::vector<Array> ports;
  ports.reserve(op.spec.inputs.size());
  for (const auto& port : op.spec.inputs) {
    ports.push_back(port.optional && !tensors.contains(port.name)
                        ? Array()
                        : fitted(port, tensors.at(port.name), extents));
  }
  const Params given = params;
  params.merge(paramsAmong(tensors, op.spec, given));
  Problem problem = op.captured(ports, tensors, op.spec.withDefaults(params));
  if (inapplicable == Inapplicable::Dropped) return problem;
  for (const auto& [name, value] : given) {
    if (!problem.params.contains(name) && op.spec.findParam(name)->fallback != value) {
      throw InputError(
          fmt::format("{} does not apply to captured tensors, which bring their own sizes and values", name));
    }
  }
  return problem;
}

}  // namespace ks
