#pragma once

#include <optional>

#include "profiling/worker/activity.h"
#include "profiling/worker/ports.h"

namespace ks {

/// One variant, bound to one problem in a device's memory, ready to be called again and again.
/// A launcher's failure throws KernelError, and a problem that it declines UnsupportedError.
class BoundKernel {
 public:
  /// `ports` hold the problem; without them it makes its own.
  BoundKernel(const Op& op, const std::string& variant, const Problem& problem, Device& device,
              Activity& activity, std::shared_ptr<const Ports> ports = {});
  BoundKernel(const BoundKernel&) = delete;
  BoundKernel& operator=(const BoundKernel&) = delete;

  /// Fills the outputs and the workspace, and then has the kernel make its plan, if it has one. It must come
  /// before the first call. The tensors that the next call allocates through libtorch are filled too.
  void poison(std::uint8_t outputs, std::uint8_t workspace);
  void poison(std::uint8_t byte) { poison(byte, byte); }
  /// Only the outputs, and those tensors.
  void poisonOutputs(std::uint8_t byte);
  /// Calls the kernel and waits for it. Returns the milliseconds on the host's clock.
  double call();
  /// The whole call, or one of its stages.
  std::optional<double> time(Method method, std::optional<std::size_t> stage = {});
  /// The op's stages, and then the kernel's plan.
  std::vector<Stage> stages() const;

  /// These two need a GPU. The first is false if the call cannot be captured.
  bool capture();
  std::optional<double> timeReplay();
  /// Its last call starts on the clock of the ranges.
  Profile profile(int calls);
  /// The outputs of a call whose float inputs arrive, and whose outputs are poisoned and read, in the
  /// stream's order behind a blocking kernel. `spare` holds the same problem.
  Outputs callInStreamOrder(const Ports& spare, std::uint8_t poison);

  /// A data-dependent axis is cut to the length that the call gave it. Throws FaultError if a function of
  /// tensors has returned the wrong shape, or a narrower dtype.
  Outputs outputs();
  /// The outputs that its last call did not make.
  const std::vector<std::size_t>& omitted() const { return omitted_; }
  /// Whether its last call returned that output as float16, whatever the port's own dtype is.
  bool returnedFloat16(std::size_t port) const;
  const Ports& ports() const { return *ports_; }
  /// Such as "4 bytes past the end of 'indices'".
  std::optional<std::string> overrun() const;

  const std::string& variant() const { return variant_; }
  Device& device() const { return device_; }
  std::size_t workspaceBytes() const { return call_.workspace_bytes; }
  bool onGpu() const { return device_.type() == KS_DEVICE_CUDA; }
  /// Whether it goes through libtorch, and so is free of a launcher's rules.
  bool usesTorch() const { return returnsTensors() || variant_ == kReference || !spec_.stages.empty(); }
  /// Whether it allocates its own results.
  bool returnsTensors() const { return static_cast<bool>(user_.torchCallable); }
  bool isPython() const { return user_.python != nullptr; }

 private:
  /// Whatever runs the variant's code does so while the result lives.
  Activity::Call enter();
  void launch();
  void collect();
  /// `lengths` are those that earlier results gave the data-dependent axes, by the port that counts each.
  void requireFits(const KsTensor& result, std::size_t port,
                   std::map<std::size_t, std::int64_t>& lengths) const;
  Outputs cutToCounts(Outputs outputs) const;

  const Op& op_;
  const OpSpec& spec_;
  std::string variant_;
  const Problem& problem_;
  KsKernel kernel_{};
  UserVariant user_;
  Results results_;
  std::vector<KsTensor> resultViews_;
  std::vector<std::size_t> omitted_;
  std::optional<std::uint8_t> nextPoison_, lastPoison_;  ///< of the tensors that a call allocates
  std::vector<KsStatus (*)(const KsCall*)> stages_;
  Device& device_;
  Activity& activity_;
  std::shared_ptr<const Ports> ports_;
  Buffer workspace_;
  std::vector<KsTensor> inputs_;
  std::vector<KsTensor> outputs_;
  std::vector<KsParam> params_;
  KsCall call_{};
  std::function<void()> replay_;
  Results replayResults_;
};

}  // namespace ks
