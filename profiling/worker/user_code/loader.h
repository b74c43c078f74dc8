// The worker's side of the user's ops and kernels. A library stays loaded for as long as the worker lives.
#pragma once

#include <memory>

#include "kernels/core/op.h"
#include "profiling/model/messages.h"
#include "profiling/user_code/kernel_host.h"
#include "profiling/worker/activity.h"

namespace ks {

/// Answers the messages that load the user's code. Throws InputError or MachineError.
class Loader : private KernelHost {
 public:
  /// `machine` is the worker's description of its machine, and `whyNoGpu` is blank if it has one.
  Loader(std::vector<std::unique_ptr<Op>>& ops, Activity& activity, MachineInfo machine, std::string whyNoGpu)
      : ops_(ops), activity_(activity), machine_(std::move(machine)), whyNoGpu_(std::move(whyNoGpu)) {}

  /// `files` are those that a remote supervisor has sent.
  message::Loaded load(const message::LoadOp& request, const Arrays& files);
  message::Loaded load(const message::LoadKernel& request, const Arrays& files);

 private:
  void selectDevice(DeviceId device);
  message::Loaded loadKernel(const KernelFile& file, const message::LoadKernel& request);
  /// The file that the kind's `load` takes.
  std::filesystem::path build(const KernelFile& file, const Constants& constants);

  std::string gpuArchitecture() const override { return gpuArchitecture_; }
  std::filesystem::path compile(const KernelFile& file, const Constants& constants,
                                const Compilation& compilation) override;
  OpenLibrary openLibrary(const std::filesystem::path& library, const KernelFile& file) override;
  UserKernel bindTorchOp(const std::string& name, const OpSpec& op) override;
  TorchCallable bindScriptFunction(const std::filesystem::path& file, const OpSpec& op) override;
  TorchCallable bindSavedModule(const std::filesystem::path& file, const OpSpec& op) override;

  std::vector<std::unique_ptr<Op>>& ops_;
  Activity& activity_;
  MachineInfo machine_;
  std::string whyNoGpu_;
  std::string gpuArchitecture_, processor_;  ///< that the current message builds for
  std::map<std::filesystem::path, OpenLibrary> libraries_;
};

/// The path that a file had before a remote supervisor sent it. Any other path is returned as it is.
std::string pathOnSupervisor(const std::string& path);

/// Throws InputError if there is none.
Op& findOp(const std::vector<std::unique_ptr<Op>>& ops, const std::string& name);

}  // namespace ks
