// The worker's side of the user's ops and kernels. A library stays loaded for as long as the worker lives.
#pragma once

#include <memory>

#include "kernels/core/op.h"
#include "profiling/model/messages.h"
#include "profiling/user_code/kernel_host.h"
#include "profiling/user_code/op_folder.h"
#include "profiling/user_code/problem_file.h"
#include "profiling/worker/activity.h"
#include "profiling/worker/python/interpreter.h"

namespace ks {

/// Answers the messages that load the user's code. Throws InputError or MachineError.
class Loader : private KernelHost {
 public:
  /// `machine` is the worker's description of its machine, and `whyNoGpu` is blank if it has one.
  Loader(std::vector<std::unique_ptr<Op>>& ops, Activity& activity, MachineInfo machine, std::string whyNoGpu,
         std::optional<Interpreter> python, std::function<void(const std::string& variant)> onReplaced)
      : ops_(ops),
        activity_(activity),
        machine_(std::move(machine)),
        whyNoGpu_(std::move(whyNoGpu)),
        python_(python),
        onReplaced_(std::move(onReplaced)) {}

  /// `files` are those that a remote supervisor has sent. A worker that serves several runs gets the same
  /// messages again: it loads an op once, and a kernel again only if that has changed.
  message::Loaded load(const message::LoadOp& request, const Arrays& files);
  message::Loaded load(const message::LoadKernel& request, const Arrays& files);

 private:
  void selectDevice(DeviceId device);
  const Interpreter& python() const;
  message::Loaded loadFolder(OpFolder folder, const message::LoadOp& request);
  message::Loaded loadProblem(const ProblemFile& problem, const message::LoadOp& request);
  std::map<std::string, UserKernel> kernelsIn(const UserModule& loaded,
                                              const std::vector<const OpSpec*>& ops);
  message::Loaded loadKernel(const KernelFile& file, const message::LoadKernel& request);
  /// The file that the kind's `load` takes.
  std::filesystem::path build(const KernelFile& file, const Constants& constants);

  std::string gpuArchitecture() const override { return gpuArchitecture_; }
  std::filesystem::path compile(const KernelFile& file, const Constants& constants,
                                const Compilation& compilation) override;
  OpenLibrary openLibrary(const std::filesystem::path& library, const KernelFile& file) override;
  UserKernel bindTorchOp(const std::string& name, const OpSpec& op) override;
  TorchCallable bindSavedModule(const std::filesystem::path& file, const OpSpec& op) override;
  std::filesystem::path snapshot(const KernelFile& file) override;
  std::unique_ptr<UserModule> importPython(const KernelFile& file, const std::filesystem::path& snapshot,
                                           const Constants& constants) override;

  std::vector<std::unique_ptr<Op>>& ops_;
  Activity& activity_;
  MachineInfo machine_;
  std::string whyNoGpu_;
  std::optional<Interpreter> python_;
  std::function<void(const std::string& variant)> onReplaced_;
  std::map<std::string, message::Loaded> loadedOps_;  ///< by path
  /// By variant, with a hash of all that it was made from.
  std::map<std::string, std::pair<std::string, message::Loaded>> loadedKernels_;
  std::string gpuArchitecture_, processor_;  ///< that the current message builds for
  std::map<std::filesystem::path, OpenLibrary> libraries_;
};

/// Throws InputError if there is none.
Op& findOp(const std::vector<std::unique_ptr<Op>>& ops, const std::string& name);

}  // namespace ks
