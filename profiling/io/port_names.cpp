#include "profiling/io/port_names.h"

#include <algorithm>
#include <ranges>

#include "kernels/include/kernelscope.h"
#include "profiling/base/text.h"
#include "profiling/io/names.h"

namespace ks {
namespace {

bool hasPort(const OpSpec& spec, std::string_view name) {
  return std::ranges::count(spec.inputs, name, &PortSpec::name) > 0;
}

// A port hides a parameter of the same name.
const std::vector<std::string>& aliasesOf(const OpSpec& spec, const std::string& role) {
  const auto port = std::ranges::find(spec.inputs, role, &PortSpec::name);
  return port != spec.inputs.end() ? port->aliases : spec.findParam(role)->aliases;
}

// One number, or the bytes of a choice.
bool mayBeParam(const Array& tensor, const ParamSpec& param) {
  return param.type == ParamSpec::Type::Choice ? tensor.dtype() == DType::Int64 && tensor.shape().size() <= 1
                                               : tensor.size() == 1;
}

bool isPacked(const Input& input) {
  return !input.cloudArray.empty() && input.arrays.contains("lengths") &&
         input.tensors.contains(input.cloudArray) && input.tensors.at(input.cloudArray).shape().size() == 2;
}

class Matcher {
 public:
  Matcher(const Input& input, const OpSpec& spec) : input_(input), spec_(spec) {}

  PortNames match() {
    eachRole([&](const std::string& role, const std::string& tensor) {
      return input_.options.arrayFor(role) == tensor;
    });
    if (spec_.input == kCloud && hasPort(spec_, "points")) takeCloudAs("points");
    // A packed batch's "lengths" have gone into its cloud.
    eachRole([&](const std::string& role, const std::string& tensor) {
      return isOpen(role) && tensor == role && (role != "lengths" || !isPacked(input_));
    });
    eachRole([&](const std::string& role, const std::string& tensor) {
      return isOpen(role) && tensor != role && baseName(tensor) == lowerCase(role);
    });
    eachRole([&](const std::string& role, const std::string& tensor) {
      return isOpen(role) && std::ranges::count(aliasesOf(spec_, role), baseName(tensor)) > 0;
    });
    if (spec_.input == kCloud && hasPort(spec_, "known") && names_.contains("queries")) takeCloudAs("known");
    return names_;
  }

 private:
  bool isOpen(const std::string& role) const { return !input_.options.arrayFor(role); }
  bool isTaken(const std::string& tensor) const {
    return std::ranges::count(names_ | std::views::values, tensor) > 0;
  }

  void takeCloudAs(const std::string& port) {
    if (isOpen(port) && input_.tensors.contains(input_.cloudArray) && !isTaken(input_.cloudArray))
      names_.try_emplace(port, input_.cloudArray);
  }

  // A role that two tensors have a claim to stays open.
  template <class Test>
  void eachRole(Test test) {
    const auto fill = [&](const std::string& role, const ParamSpec* param) {
      std::vector<std::string> claims;
      for (const auto& [name, tensor] : input_.tensors) {
        if (test(role, name) && (!isOpen(role) || !isTaken(name)) &&
            (param == nullptr || mayBeParam(tensor, *param)))
          claims.push_back(name);
      }
      if (claims.size() == 1) names_.try_emplace(role, claims[0]);
    };
    for (const PortSpec& port : spec_.inputs) fill(port.name, nullptr);
    for (const ParamSpec& param : spec_.params) {
      if (!hasPort(spec_, param.name)) fill(param.name, &param);
    }
  }

  const Input& input_;
  const OpSpec& spec_;
  PortNames names_;
};

}  // namespace

PortNames matchNames(const Input& input, const OpSpec& spec) { return Matcher(input, spec).match(); }

bool hasPortsOf(const Input& input, const OpSpec& spec) {
  const PortNames names = matchNames(input, spec);
  const auto has = [&](const PortSpec& port) { return names.contains(port.name); };
  if (!std::ranges::all_of(spec.inputs, [&](const PortSpec& port) { return port.optional || has(port); }))
    return false;
  // An array of points may have more columns than the port, or lack its batch axis.
  const auto fits = [&](const PortSpec& port) {
    return mayBePort(input.tensors.at(names.at(port.name)), port);
  };
  if (spec.isUsers() && input.kind == spec.input && !std::ranges::all_of(spec.inputs, fits)) return false;
  if (input.kind == kTensors || spec.input != kCloud || std::ranges::count_if(spec.inputs, has) > 1)
    return true;
  // One port and its parameters, as in the saved failure of an op that takes only points. A wider array is a
  // cloud with attributes.
  const Array& only = input.tensors.at(names.at(spec.inputs[0].name));
  return names.size() > 1 && names.at(spec.inputs[0].name) == spec.inputs[0].name &&
         (only.shape().back() == 3 || spec.isUsers()) && !isPacked(input);
}

bool mayBePort(const Array& tensor, const PortSpec& port) {
  Shape shape = tensor.shape();
  if (shape.size() + 1 == port.axes.size() && port.isBatched()) shape.insert(shape.begin(), 1);
  const bool holdsFloats = info(port.dtypes[0]).code != KS_TYPE_INT;
  if (shape.size() != port.axes.size() || (tensor.dtype() == DType::Float32) != holdsFloats) return false;
  const Axis& last = port.axes.back();
  return !last.isFixed() || last.length == shape.back() || (shape.size() == 3 && last.length == shape[1]);
}

bool maySuit(const Input& input, const OpSpec& spec) {
  if (input.kind == spec.input || hasPortsOf(input, spec)) return true;
  if (input.kind != kTensors) return false;
  const auto required = std::ranges::count(spec.inputs, false, &PortSpec::optional);
  return std::ssize(input.tensors) >= required && std::ranges::all_of(spec.inputs, [&](const PortSpec& port) {
           return port.optional ||
                  std::ranges::any_of(input.tensors | std::views::values,
                                      [&](const Array& tensor) { return mayBePort(tensor, port); });
         });
}

}  // namespace ks
