// The worker's side of the user's ops and kernels. A library stays loaded for as long as the worker lives.
#pragma once

#include <memory>

#include "kernels/core/op.h"
#include "profiling/model/protocol.h"
#include "profiling/worker/activity.h"
#include "profiling/worker/user_code/compiler.h"

namespace ks {

/// Answers the messages "load op" and "load kernel". Throws InputError or MachineError.
class Loader {
 public:
  /// `machine` is what the worker says of itself, and `whyNoGpu` is blank if it has one.
  Loader(std::vector<std::unique_ptr<Op>>& ops, Activity& activity, Json machine, std::string whyNoGpu)
      : ops_(ops), activity_(activity), machine_(std::move(machine)), whyNoGpu_(std::move(whyNoGpu)) {}

  Json load(const Message& message);

 private:
  struct Library {
    void* handle;
    Argv torchOps;  ///< that loading it registered
  };

  void loadOp(const std::filesystem::path& folder, const Target& target);
  Json loadKernel(const KernelFile& file, const Json& body, const Target& target);
  const Library& open(const std::filesystem::path& library, const KernelFile& file);
  Target targetFor(const std::string& device) const;

  std::vector<std::unique_ptr<Op>>& ops_;
  Activity& activity_;
  Json machine_;
  std::string whyNoGpu_;
  std::map<std::filesystem::path, Library> libraries_;
};

/// Throws InputError if there is none.
Op& findOp(const std::vector<std::unique_ptr<Op>>& ops, const std::string& name);

}  // namespace ks
