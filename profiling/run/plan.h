#pragma once

#include "profiling/run/request.h"

namespace ks {

/// One problem, and the variants to run on it.
struct Group {
  OpSpec spec;
  std::shared_ptr<const Input> input;
  Params params;
  std::string workload;
  std::vector<VariantSpec> variants;  ///< the reference first

  /// What the worker knows the input's arrays by.
  std::string inputKind() const {
    return workload.empty() && input->hasPortsOf(spec) ? kTensors : input->kind;
  }
};

struct Plan {
  std::string device;
  std::vector<std::shared_ptr<const Input>> inputs;
  std::vector<Group> groups;
};

/// "cpu" or "cuda:N". Throws as `makePlan` does.
std::string chooseDevice(const std::string& wanted, const Catalogue& catalogue);

/// Checks a request against the specs and spells it out. Parameters that follow the input are still missing.
/// Throws InputError, or MachineError for a GPU that is not there.
Plan makePlan(const Request& request, const Catalogue& catalogue);

/// For a dated folder's name, such as "fps_sweep.bin". Of the input's name it keeps letters, digits and dots.
std::string labelOf(const Request& request, const Plan& plan);

}  // namespace ks
