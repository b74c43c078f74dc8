#pragma once

#include <optional>

#include "kernels/api/op.h"
#include "profiling/measure/activity.h"
#include "profiling/measure/device.h"

namespace ks {

/// One variant, bound to one problem in a device's memory, ready to be called again and again.
/// A launcher's failure throws KernelError, and its refusal UnsupportedError.
class Trial {
 public:
  Trial(const Op& op, const std::string& variant, const Problem& problem, Device& device, Activity& activity);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  /// Fills the outputs and the workspace with one byte, and then has the kernel make its plan, if it has one.
  /// It must come before the first call.
  void poison(std::uint8_t byte);
  /// Calls the kernel and waits for it. Returns the milliseconds on the host's clock.
  double call();
  /// The whole call, or one of its stages.
  std::optional<double> time(Method method, std::optional<std::size_t> stage = {});
  /// The op's stages, and then the kernel's plan.
  std::vector<std::string> stageNames() const;
  Outputs outputs() const;
  /// The name of an input port whose bytes are no longer the problem's, if there is one.
  std::optional<std::string> changedInput() const;

  std::size_t workspaceBytes() const { return call_.workspace_bytes; }
  bool onGpu() const { return device_.type() == KS_DEVICE_CUDA; }

 private:
  Array fetch(const KsTensor& tensor, DType dtype, const Shape& shape) const;

  const OpSpec& spec_;
  const Problem& problem_;
  KsKernel kernel_;
  std::vector<KsStatus (*)(const KsCall*)> stages_;
  Device& device_;
  Activity& activity_;
  std::vector<Memory> inputMemory_;
  std::vector<Memory> outputMemory_;
  Memory workspace_;
  std::vector<KsTensor> inputs_;
  std::vector<KsTensor> outputs_;
  std::vector<KsParam> params_;
  KsCall call_{};
};

}  // namespace ks
