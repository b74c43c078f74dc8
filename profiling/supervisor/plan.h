#pragma once

#include <algorithm>

#include "profiling/model/manifest.h"

namespace ks {

inline bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// One problem, and the variants to run on it.
struct Group {
  OpSpec spec;
  std::shared_ptr<const Input> input;
  Params params;
  std::string workload;
  std::vector<VariantSpec> variants;  ///< the reference first
  std::string inputKind{};  ///< what the worker knows the arrays by; kTensors if they are the op's ports
  std::shared_ptr<const Arrays> arrays{};
};

struct Plan {
  DeviceId device;
  std::vector<std::shared_ptr<const Input>> inputs;
  std::vector<Group> groups;
  std::vector<InputFacts> inputFacts{};  ///< by input, with notes on what the ops take from it
};

/// The CPU or one GPU. Throws MachineError for a GPU that is not there.
DeviceId chooseDevice(DeviceId wanted, const Catalogue& catalogue);

/// Checks a request against the specs and spells it out. Parameters that follow the input are still missing.
/// Throws InputError, or MachineError for a GPU that is not there.
Plan makePlan(const Request& request, const Catalogue& catalogue);

/// For a dated folder's name, such as "fps_sweep.bin". Of the input's name it keeps letters, digits and dots.
std::string labelOf(const Request& request, const Plan& plan);

}  // namespace ks
